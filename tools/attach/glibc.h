/* What the stub and the choice of a moment need to know of the process's own glibc. */
#ifndef LTTCTF_ATTACH_GLIBC_H
#define LTTCTF_ATTACH_GLIBC_H

#include "tools/attach/stub.h"
#include "tools/attach/tracee.h"

#define LOADER_LOCK_COUNT 3

struct glibc {
	uint64_t functions[CALL_COUNT];
	uint64_t dlerror_offset; /* from errno, in each thread's storage */
	uint64_t loader_locks; /* the first is the one that dlopen() takes first */
	struct range syscall; /* the function of that name */
};

/* Returns NULL, or the name of what is missing. */
const char *glibc_find(const struct tracee *tracee, struct glibc *glibc);

/* Counts the loader's locks that are held, and gives their threads' ids in their own pid namespace.
 */
size_t glibc_loader_holders(const struct tracee *tracee, const struct glibc *glibc,
			    int32_t holders[LOADER_LOCK_COUNT]);

/* Whether this thread is among those. */
bool glibc_is_loading(const struct tracee *tracee, const struct glibc *glibc, int32_t own_tid);

/* The stack that pthread_create() gave the thread, without its guard. The size is 0 if none. */
struct range glibc_thread_stack(const struct tracee *tracee, uint64_t thread_pointer);

#endif
