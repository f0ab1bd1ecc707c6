/* For `report` with a program or -p: runs record, into a directory that is then removed or kept. */
#ifndef LTTCTF_CTL_TRACE_REPORT_RECORDING_H
#define LTTCTF_CTL_TRACE_REPORT_RECORDING_H

#include <sys/types.h>

#include "tools/ctl/record/record.h"

/* Starts as { 0 }. */
struct report_recording {
	struct pairs options; /* for record */
	const char *kind; /* of the report */
	char **program; /* or NULL, with -p among the options */
	/* The user did not type these, and so cannot have misspelled them. */
	const char *default_patterns;
	bool can_fall_back; /* events from outside will do, if the shim cannot be loaded */
	bool has_fallen_back;
	struct record_result result;
	int status; /* the program's */
	const char *kept_directory;
	char *directory;
	pid_t cleaner_pid;
	int cleaner_pipe;
};

/* These two return false, having said why, if they fail. The first sets `directory`. */
bool report_recording_prepare(struct report_recording *recording);
bool report_recording_run(struct report_recording *recording);

void report_recording_finish(struct report_recording *recording);

#endif
