/* Finds the traces in and under some directories, and reads their metadata. */
#ifndef LTTCTF_CTF_TRACE_SET_H
#define LTTCTF_CTF_TRACE_SET_H

#include "tools/ctf/file.h"
#include "tools/ctf/metadata.h"

struct ctf_fault {
	const char *path;
	uint64_t offset;
	unsigned int line; /* in metadata; 0 elsewhere */
	const char *message;
	/* The data may be sound: a key, a library or the right to read was lacking. */
	bool may_be_ours;
};

struct ctf_trace {
	size_t index; /* in its set */
	char *path;
	const char
		*name; /* the end of the path, below the directory that was given; may be empty */
	char *metadata_path;
	struct ctf_metadata *metadata; /* NULL if none of it can be used */
	struct ctf_fault fault; /* without a message if the metadata is sound */
	struct ctf_file *files; /* the streams, by name */
	size_t file_count;
	const uint8_t *key;
	/* From env: -1 or NULL when it does not say. */
	int64_t pid;
	const char *procname;
	const char *hostname;
};

/* Starts as { 0 }, perhaps with a key, which must outlive it. */
struct ctf_trace_set {
	const uint8_t *key;
	struct ctf_trace **traces;
	size_t count;
	size_t capacity;
	size_t stream_count;
	uint64_t stream_bytes;
	void *seen;
};

/* Returns NULL, or a message for the caller to free. A trace that is damaged is added all the same.
 */
char *ctf_trace_set_add(struct ctf_trace_set *set, const char *path);
void ctf_trace_set_free(struct ctf_trace_set *set);

#endif
