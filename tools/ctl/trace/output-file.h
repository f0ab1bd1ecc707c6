/* The output of report and export. An existing file is replaced only by a whole one. */
#ifndef LTTCTF_CTL_TRACE_OUTPUT_FILE_H
#define LTTCTF_CTL_TRACE_OUTPUT_FILE_H

#include <stdbool.h>

struct output_file {
	/* NULL or "-" is standard output. A device, pipe or symbolic link is written in place. */
	const char *path;
	char *temporary;
	int fd;
};

/* Returns false, having said why, if it cannot. */
bool output_file_open(struct output_file *output);
void output_file_remove_if_interrupted(const struct output_file *output);

/* `error` is the errno value of a write that failed, or 0. Returns the exit status. */
int output_file_close(struct output_file *output, int error);
void output_file_discard(struct output_file *output);

#endif
