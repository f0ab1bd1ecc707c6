/* Directories that last for one input, in the folder that FUZZ_SCRATCH names. */
#ifndef LTTCTF_TESTS_FUZZ_SCRATCH_H
#define LTTCTF_TESTS_FUZZ_SCRATCH_H

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "tools/common/alloc.h"

static inline char *scratch_make(void)
{
	char *path = xformat("%s/XXXXXX", getenv("FUZZ_SCRATCH") ?: "/dev/shm");

	if (!mkdtemp(path))
		abort();
	return path;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
			       struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	return remove(path);
}

static inline void scratch_remove(char *path)
{
	nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	free(path);
}

#endif
