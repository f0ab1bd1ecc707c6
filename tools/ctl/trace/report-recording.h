/* For `report KIND -- PROGRAM`: runs record, into a directory that is then removed or kept. */
#ifndef LTTCTF_CTL_TRACE_REPORT_RECORDING_H
#define LTTCTF_CTL_TRACE_REPORT_RECORDING_H

#include <sys/types.h>

#include "tools/common/pairs.h"

/* Starts as { 0 }. */
struct report_recording {
	struct pairs options; /* for record */
	const char
		*default_patterns; /* which the user did not type, and so cannot have misspelled */
	const char *kept_directory;
	char *directory;
	pid_t cleaner_pid;
	int cleaner_pipe;
};

/* These two return false, having said why, if they fail. The first sets `directory`. */
bool report_recording_prepare(struct report_recording *recording);
bool report_recording_run(struct report_recording *recording, char **program);

void report_recording_finish(struct report_recording *recording);

#endif
