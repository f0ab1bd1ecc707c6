/*
 * Finds the patterns and filter fields of a session that match nothing. A program describes each
 * event that it reaches in its buffer file, even a disabled one, so we can suggest real names.
 */
#ifndef LTTCTF_SESSIOND_SESSION_UNMATCHED_RULES_H
#define LTTCTF_SESSIOND_SESSION_UNMATCHED_RULES_H

#include "tools/common/nearest.h"
#include "tools/protocol/rule-list.h"
#include "tools/sessiond/source/buffer-file.h"

/* Starts as { 0 }. */
struct unmatched_rules {
	struct rule_check *checks;
	size_t count;
	size_t capacity;
};

/* Call it when the rules change. A rule that stays and has matched still counts as matched. */
void unmatched_rules_update(struct unmatched_rules *unmatched, const struct rule_list *rules);

void unmatched_rules_check_file(struct unmatched_rules *unmatched, const struct buffer_file *file);

/* Adds a notice for each pattern or field that has matched nothing so far. */
void unmatched_rules_report(const struct unmatched_rules *unmatched, const char *prefix,
			    struct pairs *reply);

void unmatched_rules_free(struct unmatched_rules *unmatched);

#endif
