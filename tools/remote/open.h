/*
 * Opens files that another process names. It may have chosen the names to deceive us, so a device
 * or a pipe is never opened, and no link leads out of its root directory.
 */
#ifndef LTTCTF_REMOTE_OPEN_H
#define LTTCTF_REMOTE_OPEN_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* A line of /proc/PID/maps, or a PERF_RECORD_MMAP2. */
struct remote_mapping {
	uint64_t start;
	uint64_t size;
	uint64_t offset;
	uint32_t major;
	uint32_t minor;
	uint64_t inode;
	uint64_t generation; /* of the inode, or 0 if it is unknown */
	const char *path;
};

/* Shows each executable mapping in /proc/PID/maps. Returns 0 or a negative errno value. */
int remote_visit_code(int32_t pid, void (*visit)(const struct remote_mapping *, void *),
		      void *context);

/* The process's root directory, for remote_open_in(); or -1. */
int remote_open_root(int32_t pid);

/* These two return a descriptor that reads a regular file, or -1. */
int remote_open_in(int root, const char *path, struct stat *status);

/* Only the very file that is mapped. If the process has ended, its parent's root is tried. */
int remote_open_mapped(int32_t pid, int32_t parent_pid, const struct remote_mapping *mapping,
		       struct stat *status);

#endif
