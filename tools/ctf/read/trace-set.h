/* Finds the traces in and under some directories, and reads their metadata. */
#ifndef LTTCTF_CTF_READ_TRACE_SET_H
#define LTTCTF_CTF_READ_TRACE_SET_H

#include "tools/common/dictionary.h"
#include "tools/ctf/model/clock-pairs.h"
#include "tools/ctf/model/metadata.h"
#include "tools/ctf/read/file.h"

struct ctf_fault {
	const char *path;
	uint64_t offset;
	unsigned int line; /* in metadata; 0 elsewhere */
	const char *message;
	/* The data may be intact: a key, a library or the permission to read was lacking. */
	bool may_be_intact;
};

struct ctf_trace {
	struct ctf_trace_set *set; /* NULL if it stands alone */
	size_t index; /* in that set */
	char *path;
	const char *name; /* the part below the directory that was given; may be empty */
	char *metadata_path;
	struct ctf_metadata *metadata; /* NULL if none of it can be used */
	const struct ctf_trace *model; /* whose types and plans it uses; NULL if it has its own */
	const struct ctf_trace *primary; /* images.c finds it on first use */
	bool is_replaced; /* and this with it: the probe saw its image end in an exec */
	struct ctf_fault fault; /* without a message if the metadata is valid */
	struct ctf_file *files; /* the streams, by name */
	size_t file_count;
	struct ctf_clock_pairs pairs;
	struct buffer facts; /* whole lines; see facts.h */
	const uint8_t *key;
	/* From env: -1 or NULL when it does not say. */
	int64_t pid;
	const char *procname;
	const char *hostname;
	bool declares_stacks; /* it has the event lttctf:stack */
};

/* Starts as { 0 }, perhaps with a key, which must outlive it. It must not move. */
struct ctf_trace_set {
	const uint8_t *key;
	struct ctf_trace **traces;
	size_t count;
	size_t capacity;
	size_t stream_count;
	uint64_t stream_bytes;
	struct buffer folder_facts; /* of all the folders that are no traces */
	struct dictionary is_trace; /* by device and inode, so that no directory counts twice */
	struct dictionary metadata_cache;
	/* The first packet of each stream file. stream-continuation.c lists them on first use. */
	struct ctf_file_start *file_starts;
	size_t file_start_count;
};

/* Nanoseconds since the epoch. `hint` is for ctf_clock_pairs_to_ns(). */
static inline int64_t ctf_trace_time(const struct ctf_trace *trace, const struct ctf_clock *clock,
				     uint64_t ticks, size_t *hint)
{
	return trace->pairs.count ? ctf_clock_pairs_to_ns(&trace->pairs, clock, ticks, hint) :
				    ctf_clock_to_ns(clock, ticks);
}

/* Also sets what the trace takes from its metadata. */
void ctf_trace_set_metadata(struct ctf_trace *trace, struct ctf_metadata *metadata);

/* Returns NULL, or a message for the caller to free. A damaged trace is added too. */
char *ctf_trace_set_add(struct ctf_trace_set *set, const char *path);
void ctf_trace_set_free(struct ctf_trace_set *set);

#endif
