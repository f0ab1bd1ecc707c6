/* Sessions' rules in the form that programs read. */
#ifndef LTTCTF_SESSIOND_SESSION_RULE_CODE_H
#define LTTCTF_SESSIOND_SESSION_RULE_CODE_H

#include "tools/protocol/session-options.h"

/* With neither its session nor its filter. */
struct lttctf_rule rule_head(const struct rule *rule);

/* Appends which processes are tracked, and the rules. Without `has_triggers`, those only include.
 */
void rule_code_add(struct buffer *code, const struct session_options *options, unsigned int session,
		   bool has_triggers);

#endif
