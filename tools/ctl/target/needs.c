#include "tools/ctl/target/needs.h"

#include <sys/param.h>

#include "tools/protocol/session-options.h"

static const char *const shim_providers[] = { "libc:", "func:", "call:", "lttctf:" };

/* Only the text before the first wildcard is certain. */
static void add_glob(struct target_needs *needs, const char *glob)
{
	size_t fixed = strcspn(glob, "*?[\\");
	bool is_shim_only = false;

	for (size_t i = 0; i < ARRAY_SIZE(shim_providers); i++) {
		size_t length = strlen(shim_providers[i]);

		if (strncmp(glob, shim_providers[i], MIN(fixed, length)) != 0)
			continue;
		needs->shim |= glob[fixed] || fixed >= length;
		is_shim_only |= fixed >= length;
	}
	needs->tracepoints |= !is_shim_only;
}

static bool is_for_functions(const struct pattern *pattern)
{
	return pattern->group == LTTCTF_GROUP_FUNCTIONS ||
	       strncmp(pattern->text, "func:", strlen("func:")) == 0;
}

struct target_needs target_needs_of(const struct pairs *settings)
{
	struct target_needs needs = { 0 };
	struct session_options options;

	session_options_init(&options, LTTCTF_ON_FULL_WAIT);
	free(session_options_set_all(&options, settings));
	for (size_t i = 0; i < options.rules.count; i++) {
		const struct rule *rule = &options.rules.items[i];

		if (rule->action == LTTCTF_RULE_EXCLUDE)
			continue;
		if (pattern_reaches_syscalls(&rule->pattern))
			needs.probe = needs.syscalls = true;
		else if (pattern_reaches_outside(&rule->pattern))
			needs.probe = true;
		else if (pattern_reaches_usdt(&rule->pattern))
			needs.usdt = true;
		else if (options.rules.uses_uprobes && is_for_functions(&rule->pattern))
			continue;
		else if (rule->pattern.group != LTTCTF_GROUP_NONE)
			needs.shim = true;
		else
			add_glob(&needs, rule->pattern.text);
	}
	needs.syscalls_by = options.syscalls_by;
	needs.probe |= options.rules.uses_uprobes;
	needs.uprobes = options.rules.uses_uprobes;
	session_options_free(&options);
	return needs;
}

char *outside_patterns_of(const char *patterns)
{
	struct pattern_list list = { 0 };
	struct buffer kept = { 0 };

	free(pattern_list_add(&list, patterns));
	for (size_t i = 0; i < list.count; i++) {
		if (!pattern_reaches_outside(&list.items[i]))
			continue;
		buffer_add_text(&kept, kept.size ? "," : "");
		buffer_add_text(&kept, list.items[i].excludes ? "!" : "");
		buffer_add_text(&kept, list.items[i].text);
	}
	buffer_add_byte(&kept, '\0');
	pattern_list_free(&list);
	return kept.data;
}
