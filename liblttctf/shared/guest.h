/*
 * A guest directory is a runtime directory that belongs to another user or lies in a container, and
 * that the daemon of our own directory serves too. What admits it is a record in our directory.
 * The daemon makes guest directories on request, and the shim does before a program leaves root.
 */
#ifndef LTTCTF_SHARED_GUEST_H
#define LTTCTF_SHARED_GUEST_H

#include <stdbool.h>

#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/rundir.h"

/* A record is named guest-UID-NUMBER. */
#define LTTCTF_GUEST_RECORD_PREFIX "guest-"

enum lttctf_guest_flag {
	LTTCTF_GUEST_BY_PROGRAM = 1 << 0, /* the shim made it */
	LTTCTF_GUEST_BORROWED = 1 << 1, /* it is the user's own runtime directory */
	LTTCTF_GUEST_LASTING = 1 << 2, /* it was admitted for no session in particular */
};

struct lttctf_guest_record {
	uint32_t uid;
	uint32_t flags;
	uint32_t pid_namespace; /* its inode; 0 if unknown */
	uint32_t reserved;
	uint64_t device;
	uint64_t inode;
	char path[LTTCTF_RUNDIR_PATH_SIZE]; /* as the guest sees it */
};

void lttctf_guest_record_name(char name[LTTCTF_FILE_NAME_SIZE], uint32_t uid, uint32_t number);

/* These return 0 or a negative errno value. Storing never replaces a record. */
int lttctf_guest_record_load(int rundir, const char *name, struct lttctf_guest_record *record);
int lttctf_guest_record_store(int rundir, const char *name,
			      const struct lttctf_guest_record *record);

/*
 * Makes a guest directory in `base`, whose path is in the record, with a copy of the control file.
 * Completes the record, and returns a descriptor or a negative errno value. The control file is the
 * guest's, but the directory is still the caller's.
 */
int lttctf_guest_make(int base, const struct lttctf_control *control,
		      struct lttctf_guest_record *record);

/* Undoes that. */
void lttctf_guest_unmake(int base, int guest, const struct lttctf_guest_record *record);

/* Copies the open file into the guest directory, where it must be new. Returns as above. */
int lttctf_guest_copy_file(int fd, int guest, const char *name, uint32_t uid);

#endif
