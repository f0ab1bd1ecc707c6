/* Encodes a session's rules in the form that traced programs read. */
#ifndef LTTCTF_SESSIOND_SESSION_RULE_CODE_H
#define LTTCTF_SESSIOND_SESSION_RULE_CODE_H

#include "tools/protocol/session-options.h"

/* The caller must still set the size, the session and the filter's length. */
struct lttctf_rule rule_head(const struct rule *rule);

/* Appends the track list and the rules. For a `watcher`, which is NULL if the session has
 * these rules itself, a trigger only enables events, and --stacks applies to all. */
void rule_code_add(struct buffer *code, const struct session_options *options, unsigned int session,
		   const struct session_options *watcher);

#endif
