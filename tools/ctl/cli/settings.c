#include "tools/ctl/cli/settings.h"

#include "tools/common/io.h"

void settings_add_setup(struct pairs *settings, const struct pairs *options)
{
	FOR_EACH_PAIR(option, options) {
		if (option_named(OPTIONS(SETUP_OPTIONS), option->name) ||
		    pair_is(option, "output") || pair_is(option, "on-full"))
			pairs_add(settings, option->name, option->value);
	}
}

/* These say nothing about when to take a snapshot, so they always go with the patterns. */
static bool always_qualifies_patterns(const struct pair *option)
{
	return pair_is(option, "stacks") || pair_is(option, "sample");
}

void settings_add_rules(struct pairs *settings, const struct pairs *options, const char *patterns,
			const char *implied)
{
	struct pairs triggers = { 0 };

	if (patterns)
		pairs_add(settings, "enable", patterns);
	if (patterns && implied)
		pairs_add(settings, "implied", implied);
	if (patterns && pairs_find(options, "stack-depth"))
		pairs_add(settings, "stacks", "yes");
	FOR_EACH_PAIR(option, options) {
		bool belongs_to_trigger =
			pair_is(option, "snapshot-on") ||
			(triggers.count && !(patterns && always_qualifies_patterns(option)));

		if (is_rule_setting(option->name))
			pairs_add(belongs_to_trigger ? &triggers : settings, option->name,
				  option->value);
	}
	pairs_add_all(settings, &triggers);
	pairs_free(&triggers);
}

static void join(struct buffer *joined, const char *patterns)
{
	if (joined->data)
		joined->data[joined->size - 1] = ',';
	buffer_add(joined, patterns, strlen(patterns) + 1);
}

char *settings_join_patterns(const struct pairs *options, char **operands, int count)
{
	struct buffer joined = { 0 };

	for (int i = 0; i < count; i++)
		join(&joined, operands[i]);
	FOR_EACH_PAIR(option, options) {
		if (pair_is(option, "event"))
			join(&joined, option->value);
	}
	return joined.data;
}

char *settings_check(const struct pairs *settings, enum lttctf_on_full on_full)
{
	struct session_options options;
	char *error;

	session_options_init(&options, on_full);
	error = session_options_set_all(&options, settings);
	session_options_free(&options);
	return error;
}

static void set_path(struct pairs *settings, const char *name, const char *path)
{
	char *absolute = path ? absolute_path(path) : NULL;

	pairs_remove(settings, name);
	if (absolute)
		pairs_adopt(settings, name, absolute);
}

void settings_make_paths_absolute(struct pairs *settings, const char *output)
{
	bool has_commands = pairs_find(settings, "pipe") || pairs_find(settings, "on-rotate");

	set_path(settings, "output", output);
	set_path(settings, "key-file", pairs_find(settings, "key-file"));
	set_path(settings, "directory",
		 has_commands ? pairs_find(settings, "directory") ?: "." : NULL);
}
