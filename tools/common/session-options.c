#include "tools/common/session-options.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "liblttctf/clock.h"
#include "tools/common/alloc.h"
#include "tools/common/units.h"

#define CLOCK_SOURCE_FILE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

void session_options_init(struct session_options *options, enum lttctf_on_full on_full)
{
	*options = (struct session_options){ .buffer_size = DEFAULT_BUFFER_SIZE,
					     .stack_depth = DEFAULT_STACK_DEPTH,
					     .on_full = on_full };
}

void session_options_free(struct session_options *options)
{
	free(options->output);
	pattern_list_free(&options->patterns);
}

bool cycles_are_trusted(void)
{
	FILE *file = fopen(CLOCK_SOURCE_FILE, "re");
	char source[64] = "";
	bool trusted;

	if (!file)
		return false;
	trusted = fgets(source, sizeof(source), file) &&
		  strcmp(source, LTTCTF_CYCLES_SOURCE "\n") == 0;
	fclose(file);
	return trusted;
}

static char *set_output(struct session_options *options, const char *value)
{
	if (!*value)
		return xstrdup("the output directory's name is empty; give one after -o");
	free(options->output);
	options->output = xstrdup(value);
	return NULL;
}

static char *add_patterns(struct session_options *options, const char *value)
{
	return pattern_list_add(&options->patterns, value);
}

static char *add_implied_pattern(struct session_options *options, const char *value)
{
	char *error = pattern_list_add(&options->patterns, value);

	if (!error)
		options->patterns.items[options->patterns.count - 1].is_implied = true;
	return error;
}

static char *set_buffer_size(struct session_options *options, const char *value)
{
	if (!parse_size(value, &options->buffer_size))
		return xformat("--buffer-size cannot be \"%s\"; give a size such as 512K or 4M",
			       value);
	if (options->buffer_size < LTTCTF_MIN_BUFFER_SIZE ||
	    options->buffer_size > LTTCTF_MAX_BUFFER_SIZE)
		return xformat("--buffer-size %s is out of range; give a size from %s to %s", value,
			       format_size(LTTCTF_MIN_BUFFER_SIZE).text,
			       format_size(LTTCTF_MAX_BUFFER_SIZE).text);
	return NULL;
}

static char *set_on_full(struct session_options *options, const char *value)
{
	if (strcasecmp(value, "wait") == 0)
		options->on_full = LTTCTF_ON_FULL_WAIT;
	else if (strcasecmp(value, "discard") == 0)
		options->on_full = LTTCTF_ON_FULL_DISCARD;
	else if (strcasecmp(value, "overwrite") == 0)
		options->on_full = LTTCTF_ON_FULL_OVERWRITE;
	else
		return xformat("--on-full cannot be \"%s\"; choose wait, discard or overwrite",
			       value);
	options->on_full_was_chosen = true;
	return NULL;
}

static char *set_flight(struct session_options *options, const char *value)
{
	(void)value;
	options->flight = true;
	if (!options->on_full_was_chosen)
		options->on_full = LTTCTF_ON_FULL_OVERWRITE;
	return NULL;
}

static char *set_clock(struct session_options *options, const char *value)
{
	if (strcasecmp(value, "cycles") == 0)
		options->clock = CLOCK_CHOICE_CYCLES;
	else if (strcasecmp(value, "monotonic") == 0)
		options->clock = CLOCK_CHOICE_MONOTONIC;
	else
		return xformat("--clock cannot be \"%s\"; choose cycles or monotonic", value);
	return NULL;
}

static char *set_stacks(struct session_options *options, const char *value)
{
	(void)value;
	options->stacks = true;
	return NULL;
}

static char *set_stack_depth(struct session_options *options, const char *value)
{
	char *end;
	long depth = strtol(value, &end, 10);

	if (end[strspn(end, " \t")] || depth < 1 || depth > LTTCTF_MAX_STACK_DEPTH)
		return xformat("--stack-depth cannot be \"%s\"; give a number from 1 to %d", value,
			       LTTCTF_MAX_STACK_DEPTH);
	options->stack_depth = depth;
	options->stacks = true;
	return NULL;
}

static char *set_checksum(struct session_options *options, const char *value)
{
	return packet_options_set_checksum(&options->packets, value);
}

static char *set_compression(struct session_options *options, const char *value)
{
	return packet_options_set_compression(&options->packets, value);
}

static char *set_key_file(struct session_options *options, const char *value)
{
	struct stat status;

	/* The command and the daemon each read it. */
	if (stat(value, &status) == 0 && !S_ISREG(status.st_mode))
		return xformat("%s is not a regular file, as a session's key file must be", value);
	return packet_options_read_key(&options->packets, value);
}

static const struct {
	const char *name;
	char *(*set)(struct session_options *options, const char *value);
} setters[] = {
	{ "output", set_output },	    { "event", add_patterns },
	{ "buffer-size", set_buffer_size }, { "on-full", set_on_full },
	{ "flight", set_flight },	    { "clock", set_clock },
	{ "stacks", set_stacks },	    { "stack-depth", set_stack_depth },
	{ "checksum", set_checksum },	    { "compress", set_compression },
	{ "key-file", set_key_file },
};

char *session_options_set(struct session_options *options, const char *name, const char *value)
{
	if (strcmp(name, "implied-event") == 0)
		return add_implied_pattern(options, value);
	for (size_t i = 0; i < ARRAY_SIZE(setters); i++) {
		if (strcmp(name, setters[i].name) == 0)
			return setters[i].set(options, value);
	}
	return xformat("a session has no option \"%s\"", name);
}

char *session_options_check(const struct session_options *options)
{
	/* One rule more than the patterns: exclusions alone start from everything. */
	size_t rule_bytes = sizeof(struct lttctf_rule) + strlen("*");

	for (size_t i = 0; i < options->patterns.count; i++)
		rule_bytes += sizeof(struct lttctf_rule) +
			      strlen(pattern_glob(&options->patterns.items[i]));
	if (rule_bytes > LTTCTF_RULE_BYTES)
		return xformat("the patterns take more than the limit of %s; use globs to "
			       "make them fewer",
			       format_size(LTTCTF_RULE_BYTES).text);
	if (options->flight && options->on_full != LTTCTF_ON_FULL_OVERWRITE)
		return xstrdup("--flight always overwrites old events; leave out --on-full");
	return NULL;
}
