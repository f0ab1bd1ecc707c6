/* Reads the control file's sessions and rules, without locks, while the daemon changes them. */
#ifndef LTTCTF_SHARED_RULES_H
#define LTTCTF_SHARED_RULES_H

#include <stdbool.h>

#include <lttctf/abi.h>

#include "liblttctf/shared/layout.h"

/* What the rules that track and untrack processes match against. */
struct lttctf_process_id {
	int32_t pid;
	const char *program;
};

/*
 * Iterates over the rules. The result counts only if lttctf_rules_unchanged(); else start again.
 *
 *	cursor = lttctf_rules_begin(control); while (lttctf_rules_next(&cursor)) use cursor.rule;
 */
struct lttctf_rule_cursor {
	const struct lttctf_control *control;
	const struct lttctf_bank *bank; /* NULL in the first generation */
	uint64_t generation;
	size_t bytes;
	size_t next;
	struct lttctf_rule rule;
	const char *glob; /* the filter follows it */
};

struct lttctf_rule_cursor lttctf_rules_begin(const struct lttctf_control *control);
bool lttctf_rules_next(struct lttctf_rule_cursor *cursor);
bool lttctf_rules_unchanged(const struct lttctf_rule_cursor *cursor);

/* Whether the rule, which has `glob` as its text, is about this event. */
bool lttctf_rule_matches(const struct lttctf_rule *rule, const char *glob,
			 const struct lttctf_descriptor *event);

/* The bits of a site's state that a rule turns on when it includes the event. */
uint32_t lttctf_rule_state_bits(const struct lttctf_rule *rule,
				const struct lttctf_descriptor *event);

static inline bool lttctf_rule_is_conditional(const struct lttctf_rule *rule)
{
	return rule->filter_length || rule->sample_period || rule->action == LTTCTF_RULE_TRIGGER;
}

/*
 * Returns a site's state as far as the rules decide it: their generation, and the sessions that may
 * want the event. `has_rules` says whether any session has rules for this process at all.
 */
uint64_t lttctf_rules_match(const struct lttctf_control *control,
			    const struct lttctf_descriptor *event, struct lttctf_process_id process,
			    bool *has_rules);

/* The same for lttctf-probe. Only this gives the sessions that want system calls from there. */
uint64_t lttctf_rules_match_from_outside(const struct lttctf_control *control,
					 const struct lttctf_descriptor *event,
					 struct lttctf_process_id process);

/* The sessions that track this process. lttctf_rules_match() ignores an untrack by pid. */
uint32_t lttctf_rules_tracking(const struct lttctf_control *control,
			       struct lttctf_process_id process);

/* Whether some session needs to know a new program's ancestors. */
bool lttctf_rules_track_descendants(const struct lttctf_control *control);

/* Returns the sessions that track an ancestor of this process, and for each of those gives one. */
uint32_t lttctf_rules_ancestors(const struct lttctf_control *control,
				int32_t pids[LTTCTF_MAX_SESSIONS]);

/* Returns the generation that was read. The id is 0 unless the session exists and is valid. */
uint64_t lttctf_rules_get_session(const struct lttctf_control *control, unsigned int session,
				  struct lttctf_session_settings *settings);

bool lttctf_session_is_valid(const struct lttctf_session_settings *settings);

/* A hint only: it may be out of date by the time it returns. */
bool lttctf_rules_has_sessions(const struct lttctf_control *control);

#endif
