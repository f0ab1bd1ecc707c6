#include "tools/sessiond/session/rule-code.h"

#include "tools/filter/compile.h"

struct lttctf_rule rule_head(const struct rule *rule)
{
	return (struct lttctf_rule){
		.glob_length = strlen(pattern_glob(&rule->pattern)),
		.action = rule->action,
		.group = rule->pattern.group,
		.wants_stacks = rule->wants_stacks,
		.level_limit = rule->level_limit,
		.fires_while_open = rule->fires_while_open,
		.sample_period = rule->sample_period,
		.longer_than_ns = rule->longer_than_ns,
	};
}

static void add_rule(struct buffer *code, struct lttctf_rule head, const char *glob,
		     const char *filter)
{
	size_t start = code->size;

	buffer_add(code, &head, sizeof(head));
	buffer_add_text(code, glob);
	/* This cannot fail, since the filter compiled when it was set. */
	if (filter)
		free(filter_compile(filter, code));
	head.size = code->size - start;
	head.filter_length = head.size - sizeof(head) - head.glob_length;
	memcpy(code->data + start, &head, sizeof(head));
}

void rule_code_add(struct buffer *code, const struct session_options *options, unsigned int session,
		   const struct session_options *watcher)
{
	bool adds_stacks = watcher && watcher->rules.count && watcher->rules.items[0].wants_stacks;

	for (size_t i = 0; i < options->tracking.count; i++) {
		const struct track_entry *entry = &options->tracking.items[i];
		struct lttctf_rule head = {
			.glob_length = strlen(entry->glob),
			.session = session,
			.action = entry->is_tracked ? LTTCTF_RULE_TRACK : LTTCTF_RULE_UNTRACK,
			.pid = entry->pid,
		};

		add_rule(code, head, entry->glob, NULL);
		/* It is a rule apart, since a runtime of the first release knows only the other. */
		head.action = LTTCTF_RULE_TRACK_DESCENDANTS;
		if (entry->has_descendants)
			add_rule(code, head, entry->glob, NULL);
	}
	for (size_t i = 0; i < options->rules.count; i++) {
		const struct rule *rule = &options->rules.items[i];
		struct lttctf_rule head = rule_head(rule);

		head.session = session;
		if (watcher && head.action == LTTCTF_RULE_TRIGGER) {
			head.action = LTTCTF_RULE_INCLUDE;
			head.longer_than_ns = 0;
		}
		head.wants_stacks |= adds_stacks && head.action == LTTCTF_RULE_INCLUDE;
		add_rule(code, head, pattern_glob(&rule->pattern), rule->filter);
	}
}
