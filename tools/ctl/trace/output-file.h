/* The output of report and export. An existing file is replaced only by a whole one. */
#ifndef LTTCTF_CTL_TRACE_REPORT_OUTPUT_H
#define LTTCTF_CTL_TRACE_REPORT_OUTPUT_H

#include <stdbool.h>

struct output {
	/* NULL or "-" for standard output. A device, a pipe or a symbolic link is written directly.
	 */
	const char *path;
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
