/*
 * A session's rules, in order. An event is recorded if a rule matches it and no later `disable`
 * does. Rules are given as settings: `enable`, `disable` or `snapshot-on` with patterns, and then
 * the qualifiers of those patterns, such as `filter`.
 */
#ifndef LTTCTF_PROTOCOL_RULE_LIST_H
#define LTTCTF_PROTOCOL_RULE_LIST_H

#include "tools/common/pairs.h"
#include "tools/common/pattern.h"

#define MAX_RULES 4096

struct rule {
	enum lttctf_rule_action action;
	struct pattern pattern;
	char *filter; /* or NULL */
	unsigned int level_limit; /* as in struct lttctf_rule */
	uint32_t sample_period;
	uint64_t longer_than_ns;
	bool fires_while_open;
	bool wants_stacks;
};

struct rule_list {
	struct rule *items;
	size_t count;
	size_t capacity;
	size_t recent_count; /* the rules of the latest setting, to which qualifiers apply */
	bool uses_uprobes; /* for USDT probes and --function */
};

bool is_rule_setting(const char *name);

/* Returns NULL, or a message for the caller to free. */
char *rule_list_set(struct rule_list *list, const char *name, const char *value);

/* Adds the settings that would make this rule. */
void rule_describe(const struct rule *rule, struct pairs *out);

void rule_list_free(struct rule_list *list);

#endif
