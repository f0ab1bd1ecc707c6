/* What a recording does in the same way for a program that it runs and for running processes. */
#ifndef LTTCTF_CTL_RECORD_RECORDING_H
#define LTTCTF_CTL_RECORD_RECORDING_H

#include "tools/ctl/call/option.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/launch/launch.h"

struct record_result {
	bool is_unfinished; /* the trace is, as the user has been told */
	bool was_refused; /* the processes could be seen, but none could be traced from inside */
};

struct recording {
	const struct arguments *arguments;
	struct pairs settings;
	struct call_options calls;
	uint64_t duration_ns; /* or 0 */
	char *rundir;
	struct output_dir output;
	struct connection daemon;
	struct scanner scanner;
	bool daemon_stays; /* for other sessions */
	struct record_result result;
};

/* Returns NULL, or a message for the caller to free. */
char *recording_read_options(struct recording *recording);

/*
 * Makes the output directory, which gets the name if the user chose none, and starts the session.
 * That is in the daemon of `shared_rundir`, or for NULL in a private one. A failure has been
 * explained. Call recording_close() either way.
 */
bool recording_start(struct recording *recording, const char *name, const char *shared_rundir);

/* Ends the session, and sums the trace up. Returns the command's exit status. */
int recording_finish(struct recording *recording, const char *name, const struct outcome *outcome);

/* Ends the session, and removes what it has written. */
void recording_abandon(struct recording *recording);

void recording_close(struct recording *recording);

#endif
