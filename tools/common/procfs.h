/* Facts about another process, from /proc. task.h has those about one thread. */
#ifndef LTTCTF_COMMON_PROCFS_H
#define LTTCTF_COMMON_PROCFS_H

#include <stdbool.h>
#include <stdint.h>

struct procfs_mapping {
	uint64_t start;
	uint64_t size;
	uint64_t offset;
	uint32_t major;
	uint32_t minor;
	uint64_t inode;
	bool is_readable;
	bool is_writable;
	bool is_executable;
	const char *path; /* or a name such as [stack], or "" */
};

/* The pid; or, if the main thread has ended, another one whose entry in /proc is still whole. */
int32_t procfs_living_thread(int32_t pid);

/* Goes on until `visit` returns true. Returns whether it did, or a negative errno value. */
int procfs_visit_mappings(int32_t tid, bool (*visit)(const struct procfs_mapping *, void *),
			  void *context);

/* Returns whether `match` accepts the path of some mapped file. It stops at the first. */
bool procfs_find_mapping(int32_t pid, bool (*match)(const char *path, void *context),
			 void *context);

/* Whether it maps a file of this name, in any directory. */
bool procfs_maps_file(int32_t pid, const char *name);

#define PROCFS_STILL_RUNS (-2)

/* As wait() gives it, once it has begun to exit; PROCFS_STILL_RUNS before; -1 if it is unknown. */
int procfs_exit_status(int32_t pid);

#endif
