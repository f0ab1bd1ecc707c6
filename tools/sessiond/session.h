/*
 * A running session. The control thread makes it and puts it in the table; from then until its end
 * has been collected, only the collector changes it.
 */
#ifndef LTTCTF_SESSIOND_SESSION_H
#define LTTCTF_SESSIOND_SESSION_H

#include <limits.h>

#include <lttctf/abi.h>

#include "tools/common/session-options.h"
#include "tools/sessiond/calibration.h"
#include "tools/sessiond/escapes.h"
#include "tools/sessiond/tally.h"

struct session_rule {
	struct lttctf_rule rule;
	const char *glob;
	const char *unmatched_pattern; /* what the user typed, until some event matches it */
};

struct session {
	const struct session_options *options;
	struct lttctf_session_settings settings;
	unsigned int index; /* in the table, and in the control file */
	struct session_rule *rules;
	size_t rule_count;
	int output; /* the directory */
	char hostname[HOST_NAME_MAX + 1];
	struct calibration calibration;
	struct tally tally;
	struct escapes escapes;
};

/* The collector reads it under RCU. */
struct session_table {
	struct session *sessions[LTTCTF_MAX_SESSIONS];
};

/* The options must outlive the session. Returns NULL and sets `error`, for the caller to free. */
struct session *session_create(const struct session_options *options, unsigned int index,
			       char **error);
void session_free(struct session *session);

bool session_has_unmatched_patterns(const struct session *session);
void session_note_event(struct session *session, const struct lttctf_descriptor *event);

#endif
