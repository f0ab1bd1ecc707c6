/* The runtime directory, where one user's traced processes and daemon meet. */
#ifndef LTTCTF_SHARED_RUNDIR_H
#define LTTCTF_SHARED_RUNDIR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#define LTTCTF_RUNDIR_VARIABLE "LTTCTF_RUNDIR"
#define LTTCTF_NO_FOLLOW_VARIABLE "LTTCTF_NO_FOLLOW"
#define LTTCTF_DEFAULT_RUNDIR_PREFIX "/dev/shm/lttctf-"
#define LTTCTF_GUEST_PREFIX "lttctf-guest-" /* of a directory's name; see guest.h */
#define LTTCTF_RUNDIR_PATH_SIZE 1024
#define LTTCTF_FILE_NAME_SIZE 48

/*
 * Returns a descriptor of the directory, which is made if its parent exists and it is no guest's.
 * -EPERM means that it is another user's or that others may write to it, -ENOTDIR that it may be a
 * symbolic link.
 */
int lttctf_rundir_open(const char *path);

/* The same, but only if the path still leads to the directory that had this status. */
int lttctf_rundir_reopen(const char *path, const struct stat *known);

/* Opens an existing file of the directory at `path`, to read and write. */
int lttctf_rundir_open_file(const char *path, const char *name);

/* Makes a file whose name no other process uses, and returns a descriptor of it. */
int lttctf_rundir_make_draft(int rundir, char name[LTTCTF_FILE_NAME_SIZE]);

/* Returns a descriptor of the control file, making the file if it is missing. */
int lttctf_rundir_open_control(int rundir);

/* The last part of the path. */
const char *lttctf_rundir_name(const char *path);

bool lttctf_rundir_is_for_guest(const char *path);

/* The inode that a link such as /proc/self/ns/pid names, or 0. */
uint32_t lttctf_namespace_at(const char *link);

#endif
