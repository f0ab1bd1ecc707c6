/*
 * Makes running processes traceable: it finds what stands in the way, loads the shim where that is
 * needed, and has the probe observe them. Each failure has been explained to the user.
 */
#ifndef LTTCTF_CTL_TARGET_SETUP_H
#define LTTCTF_CTL_TARGET_SETUP_H

#include "tools/attach/attach.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/target/needs.h"
#include "tools/ctl/target/targets.h"

/* clang-format off */
#define DESPITE_SECCOMP_OPTION \
	OPTION(ATTACH_SECCOMP_OPTION, 0, NULL, \
	       "attach to a process that has a seccomp filter, which may kill it")
/* clang-format on */

/* Starts with its first member. */
struct target_setup {
	struct target_needs needs;
	bool is_despite_seccomp;
	struct targets targets;
	struct pairs functions; /* for uprobes, as tools/protocol/probe.h has them */

	char *shim;
	char *rundir; /* the one of ours that some target uses already, or NULL */
	bool must_track; /* other processes use the same directories */
	bool was_refused; /* some could be seen, but none could be traced from inside */
};

/* Reads --no-follow, --despite-seccomp and each --pid. Returns NULL, or a message to free. */
char *setup_read_options(struct target_setup *setup, const struct pairs *options);

/* Finds the descendants and checks all, but touches nothing. Returns whether any can be traced. */
bool setup_check(struct target_setup *setup);

/* Adds the settings that keep a session to these processes, if it needs any. */
void setup_add_tracking(const struct target_setup *setup, struct pairs *settings);

/*
 * Attaches for as long as the connection's session lasts, or until `lttctf detach` if it has none.
 * It stops early at a signal, which must be blocked. Returns whether any process is traced.
 */
bool setup_start(struct target_setup *setup, struct connection *daemon);

void setup_free(struct target_setup *setup);

#endif
