/* The directory of one process image's trace, and the names of the files in it. */
#ifndef LTTCTF_PROTOCOL_TRACE_FOLDER_H
#define LTTCTF_PROTOCOL_TRACE_FOLDER_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Makes `wanted`, or else the first of wanted.2, wanted.3 and so on that is free. Returns the name
 * for the caller to free, or NULL and sets errno.
 */
char *trace_folder_make(int parent, const char *wanted);

/* The caller frees the path. */
char *trace_folder_stream_path(const char *folder, uint32_t stream);

/* Whether the name is like those that we give: PROGRAM-PID, perhaps with a number after a dot. */
bool is_trace_folder_name(const char *name);

/* Removes the files that a trace is made of, and then the folder unless more is in it. */
void trace_folder_remove(int parent, const char *name);

/* Returns the total size of its files. */
uint64_t trace_folder_size(int parent, const char *name);

#endif
