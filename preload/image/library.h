/* Loads a library that only one option needs. The program cannot see its symbols. */
#ifndef LTTCTF_PRELOAD_IMAGE_LIBRARY_H
#define LTTCTF_PRELOAD_IMAGE_LIBRARY_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* No other thread may be loading an object. It gives the program's own copy, if there is one. */
const struct link_map *library_load_unseen(const char *name);

/* The path of a file that is installed with the shim, or NULL. The next call overwrites it. */
const char *library_beside_shim(const char *folder, const char *name);

/* Whether it is in the process only because that function loaded it. */
bool library_is_unseen(const struct link_map *object);

/* Between these two, the thread's calls are not the program's, and no signal handler runs. */
struct library_quiet {
	uint64_t signal_mask;
	bool was_muted;
};

struct library_quiet library_begin_quiet(void);
void library_end_quiet(struct library_quiet quiet);

#endif
