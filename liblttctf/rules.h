/* Reads the sessions and rules of the control file, without locks, while the daemon changes them.
 */
#ifndef LTTCTF_RULES_H
#define LTTCTF_RULES_H

#include <stdbool.h>

#include <lttctf/abi.h>

#include "liblttctf/layout.h"

/* Whether the rule, which has `glob` as its text, is about this event. */
bool lttctf_rule_matches(const struct lttctf_rule *rule, const char *glob,
			 const struct lttctf_descriptor *event);

/* Returns a site's state as far as the rules decide it: their generation, and who wants the event.
 */
uint64_t lttctf_rules_match(const struct lttctf_control *control,
			    const struct lttctf_descriptor *event);

/* Returns the generation that was read. The id is 0 unless there is such a session, and sound. */
uint64_t lttctf_rules_get_session(const struct lttctf_control *control, unsigned int session,
				  struct lttctf_session_settings *settings);

/* A hint only: it may be out of date by the time it returns. */
bool lttctf_rules_has_sessions(const struct lttctf_control *control);

#endif
