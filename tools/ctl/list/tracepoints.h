/* The tracepoints that programs and libraries hold, read from their files. */
#ifndef LTTCTF_CTL_LIST_TRACEPOINTS_H
#define LTTCTF_CTL_LIST_TRACEPOINTS_H

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/layout.h"
#include "tools/common/arena.h"
#include "tools/common/buffer.h"

/* One event at one source line, or a USDT probe at one address. Its descriptor has been checked. */
struct tracepoint {
	const struct lttctf_descriptor *descriptor;
	const char *file; /* NULL if unknown */
	uint32_t line;
	uint64_t address;
	bool has_semaphore;
};

/* Starts as { 0 }. Sorted by name, equal events together, with no repeats. */
struct tracepoints {
	struct tracepoint *items;
	size_t count;
	size_t capacity;
	size_t unreadable; /* of a later version, or damaged */
	struct arena arena;
};

/* Adds those of an ELF file. Returns NULL, or a message to free. */
char *tracepoints_add_file(struct tracepoints *tracepoints, const char *path);

/* These two leave the list unsorted. */
void tracepoints_add(struct tracepoints *tracepoints, struct tracepoint tracepoint);
void tracepoints_add_usdt(struct tracepoints *tracepoints, int fd);

struct process_files {
	char *program; /* for the caller to free; NULL if the process is gone, or not this user's */
	bool has_shim;
	size_t replaced_libraries; /* since it loaded them, so that they cannot be read */
};

/* Adds those of a process's program and libraries. */
struct process_files tracepoints_add_process(struct tracepoints *tracepoints, int32_t pid);

void tracepoints_free(struct tracepoints *tracepoints);

static inline bool tracepoint_is_usdt(const struct tracepoint *item)
{
	return item->descriptor->group == LTTCTF_GROUP_USDT;
}

static inline bool is_same_event(const struct tracepoint *one, const struct tracepoint *other)
{
	return one->descriptor->size == other->descriptor->size &&
	       memcmp(one->descriptor, other->descriptor, one->descriptor->size) == 0;
}

/* Adds lines for a terminal. */
void tracepoints_format_text(struct buffer *out, const struct tracepoints *tracepoints);

/* Adds the members "events" and "probes" to an open object. */
void tracepoints_format_json(struct buffer *out, const struct tracepoints *tracepoints);

#endif
