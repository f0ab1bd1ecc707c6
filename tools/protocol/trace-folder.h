/* The directory of one process image's trace, and the names of the files in it. */
#ifndef LTTCTF_PROTOCOL_TRACE_FOLDER_H
#define LTTCTF_PROTOCOL_TRACE_FOLDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Makes `wanted`, or else the first of wanted.2, wanted.3 and so on that is free. Returns the name
 * for the caller to free, or NULL and sets errno.
 */
char *trace_folder_make(int parent, const char *wanted);

/* The caller frees the path. */
char *trace_folder_stream_path(const char *folder, uint32_t stream);

/* Metadata up to this size is written, and sent, whole as soon as it grows. */
#define SMALL_METADATA_BYTES (64 << 10)

/*
 * Replaces a trace's metadata with a text that continues it, so that a reader sees all of one or of
 * the other. In all, each byte is written about twice. Returns 0 or a negative errno value.
 */
int trace_folder_grow_metadata(int parent, const char *name, const char *text, size_t size);

/* Removes the spare file that large metadata needs while it grows. */
void trace_folder_end_metadata(int parent, const char *name);

/* Whether the name is like those that we give: PROGRAM-PID, perhaps with a number after a dot. */
bool is_trace_folder_name(const char *name);

/* Removes the files that a trace is made of, and then the folder unless more is in it. */
void trace_folder_remove(int parent, const char *name);

/* Returns the total size of its files. */
uint64_t trace_folder_size(int parent, const char *name);

#endif
