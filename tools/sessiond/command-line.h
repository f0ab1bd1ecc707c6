/* The daemon's options and help. They stand apart, so that the man page can be made from them. */
#ifndef LTTCTF_SESSIOND_COMMAND_LINE_H
#define LTTCTF_SESSIOND_COMMAND_LINE_H

#include "tools/common/command-spec.h"

/* clang-format off */
static const struct command_spec sessiond_command = {
	.name = "lttctf-sessiond",
	.usage = "lttctf-sessiond",
	.description =
		"Serves this user's tracing sessions, in the foreground, until `lttctf shutdown` or SIGTERM.\n"
		"`lttctf create` starts it in the background by itself, so this is for service managers.\n"
		"LTTCTF_RUNDIR names the runtime directory.",
	.options = OPTIONS(
		OPTION("version", 0, NULL, "show the version"),
		HELP_OPTION,
		/* lttctf starts the daemon with one of these, and a socket as standard input. */
		OPTION("private", 0, "RUNDIR", NULL),
		OPTION("on-demand", 0, "RUNDIR", NULL),
		OPTION("detach", 0, "RUNDIR", NULL)),
	.example = "lttctf-sessiond & lttctf create web",
};
/* clang-format on */

#endif
