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
struct audit {
	struct doubt *doubts;
	size_t count;
	size_t capacity;
};

/* Call it when the rules change. What is known of those that stay is kept. */
void audit_follow_rules(struct audit *audit, const struct rule_list *rules);

void audit_file(struct audit *audit, const struct buffer_file *file);

/* Adds a notice for each that has matched nothing so far. */
void audit_report(const struct audit *audit, const char *prefix, struct pairs *reply);

void audit_free(struct audit *audit);

#endif
