/* What a shim that is loaded late is told, in place of the environment of `record` and `run`. */
#ifndef LTTCTF_CTL_TARGET_SHIM_SETTINGS_H
#define LTTCTF_CTL_TARGET_SHIM_SETTINGS_H

#include "tools/ctl/client/connection.h"

struct shim_settings {
	int32_t pid;
	const char *rundir; /* as the process sees it */
	const char *shim;
	const struct connection *daemon; /* the attachment ends with its session, if it has one */
	bool no_follow;
	bool has_calls;
};

/* The text for lttctf_attach(), which the caller frees. */
char *shim_settings_make(const struct shim_settings *settings);

#endif
