/*
 * Finds the patterns and filter fields of a session that match nothing. A program puts each event
 * that it reaches into its buffer file, whether that is on or not, so real names are at hand.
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

/* Call it when the rules change. What is known of those that stay is kept. */
void unmatched_rules_update(struct unmatched_rules *unmatched, const struct rule_list *rules);

void unmatched_rules_check_file(struct unmatched_rules *unmatched, const struct buffer_file *file);

/* Adds a notice for each that has matched nothing so far. */
void unmatched_rules_report(const struct unmatched_rules *unmatched, const char *prefix,
			    struct pairs *reply);

void unmatched_rules_free(struct unmatched_rules *unmatched);

#endif
