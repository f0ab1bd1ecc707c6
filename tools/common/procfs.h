/* Facts about another process, from /proc. */
#ifndef LTTCTF_COMMON_PROCFS_H
#define LTTCTF_COMMON_PROCFS_H

#include <stdbool.h>
#include <stdint.h>

/* The pid; or, if the main thread has ended, another one whose entry in /proc is still whole. */
int32_t procfs_living_thread(int32_t pid);

/* Returns whether `match` accepts the path of some mapped file. It stops at the first. */
bool procfs_find_mapping(int32_t pid, bool (*match)(const char *path, void *context),
			 void *context);

/* Whether it maps a file of this name, in any directory. */
bool procfs_maps_file(int32_t pid, const char *name);

#define PROCFS_STILL_RUNS (-2)

/* As wait() gives it, once it has begun to exit; PROCFS_STILL_RUNS before; -1 if it is unknown. */
int procfs_exit_status(int32_t pid);

#endif
