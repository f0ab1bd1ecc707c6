/*
 * The process's side of its buffer file. No descriptor stays open: the mapping of the header keeps
 * the file's lock, and other parts are mapped by duplicating that mapping. Callers hold the process
 * lock.
 */
#ifndef LTTCTF_BUFFER_BUFFER_FILE_H
#define LTTCTF_BUFFER_BUFFER_FILE_H

#include <stdbool.h>

#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/rundir.h"

#define LTTCTF_MAX_RINGS 32768
#define LTTCTF_RINGS_PER_WINDOW (LTTCTF_WINDOW / sizeof(struct lttctf_ring))

struct lttctf_file {
	struct lttctf_buffer_header *header; /* NULL when there is no file */
	/* Private copies of the header's extents, since a parent or child can write there. */
	struct lttctf_extent ring_table;
	struct lttctf_extent descriptors;
	struct lttctf_extent journal;
	struct lttctf_extent data;
	const char *rundir_path;
	char name[LTTCTF_FILE_NAME_SIZE];
	struct lttctf_ring *ring_windows[LTTCTF_MAX_RINGS / LTTCTF_RINGS_PER_WINDOW];
};

/* Creates the file as a draft, which the daemon ignores. Completes `header`, which has the process.
 */
bool lttctf_file_create(struct lttctf_file *file, int rundir, const char *rundir_path,
			struct lttctf_buffer_header *header);

/* Renames the draft, so that the daemon finds it. */
bool lttctf_file_publish(struct lttctf_file *file, int rundir);

/* Deletes and unmaps a draft. */
void lttctf_file_remove_draft(struct lttctf_file *file, int rundir);

/* Maps part of the file, from a multiple of LTTCTF_WINDOW, and populates none. May return NULL. */
void *lttctf_file_map(const struct lttctf_file *file, uint64_t offset, size_t size);

/* Adds a ring of the session's size, and maps its data. May return NULL. */
struct lttctf_ring *lttctf_file_add_ring(struct lttctf_file *file,
					 const struct lttctf_session_settings *settings,
					 void **data);

/* Gives the session a ring that is new, or whose last session is over. */
void lttctf_file_assign_ring(struct lttctf_ring *ring,
			     const struct lttctf_session_settings *settings, int32_t pid);

/* These unmap the ring table, and the second also the header. See lttctf_unmap() for `in_use`. */
void lttctf_file_drop_ring_table(struct lttctf_file *file, bool in_use);
void lttctf_file_close(struct lttctf_file *file, bool in_use);

#endif
