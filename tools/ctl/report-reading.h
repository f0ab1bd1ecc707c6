/* What report and export share: running an analysis over what was opened, and their output file. */
#ifndef LTTCTF_CTL_REPORT_READING_H
#define LTTCTF_CTL_REPORT_READING_H

#include "tools/analysis/report.h"
#include "tools/ctl/reading.h"

/* Reads it all, or until `*error` is set, and tells `caveats` of the losses and faults. */
void analyze(struct analysis *analysis, struct reading *reading, struct caveats *caveats,
	     const int *error);

/* An existing file is replaced only by a whole one. */
struct output {
	const char *path; /* NULL or "-" for standard output */
	char *temporary;
	int fd;
};

/* Returns false, having said why, if it cannot. */
bool output_open(struct output *output);
void output_remove_if_interrupted(const struct output *output);

/* Takes the errno value of a write that failed, or 0. Returns the exit status. */
int output_close(struct output *output, int error);
void output_discard(struct output *output);

#endif
