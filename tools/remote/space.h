/*
 * The code that another process has mapped. A space keeps what it needs of each file, so it still
 * serves after the process has ended. Nothing in tools/remote/ is safe for two threads at once.
 */
#ifndef LTTCTF_REMOTE_SPACE_H
#define LTTCTF_REMOTE_SPACE_H

#include "tools/common/map.h"
#include "tools/remote/file.h"
#include "tools/remote/jit.h"

#define REMOTE_VDSO_PATH "linux-vdso.so.1"

struct remote_space;

/* An executable or a library. The first five members are the fields of lttctf:module_load. */
struct remote_module {
	uint64_t base;
	uint64_t start;
	uint64_t size;
	const char *path;
	const char *build_id; /* in hexadecimal; may be empty */
	uint64_t serial; /* grows with each module that a space gains, from 1 */
	struct remote_file *file; /* NULL if neither the file nor its image in memory can be read */
};

struct remote_space *remote_space_new(int32_t pid);
struct remote_space *remote_space_fork(const struct remote_space *parent, int32_t pid);
void remote_space_free(struct remote_space *space);

/*
 * Adds an executable mapping, in place of any that it overlaps. Returns its module if that is new.
 * A pointer to a module lasts until the space next changes.
 */
const struct remote_module *remote_space_add(struct remote_space *space,
					     const struct remote_mapping *mapping);

/* Brings the space up to date with /proc/PID/maps. Returns 0 or a negative errno value. */
int remote_space_read_maps(struct remote_space *space);

/* The first module whose serial is above this one, or NULL. */
const struct remote_module *remote_module_after(const struct remote_space *space, uint64_t serial);

/* The module whose code or data holds the address, or NULL. */
const struct remote_module *remote_module_at(const struct remote_space *space, uint64_t address);

/* The first module whose file's name, without its directory, starts like this; or NULL. */
const struct remote_module *remote_module_named(const struct remote_space *space,
						const char *prefix);

int32_t remote_space_pid(const struct remote_space *space);

/* Whether the address is in an executable mapping, with or without a module. */
bool remote_is_code(const struct remote_space *space, uint64_t address);

/* The same, and sets the mapping's module or NULL. */
bool remote_code_at(const struct remote_space *space, uint64_t address,
		    const struct remote_module **module);

/*
 * The next symbol of generated code that some unwound frame was in and that has not been returned
 * yet, or NULL. Some runtimes write their map only as they exit, so ask once more, with `is_last`,
 * when the process or its observation ends.
 */
const struct remote_symbol *remote_next_symbol(struct remote_space *space, bool is_last);

/* Makes it return each symbol again when a frame is next in it, as a new journal needs. */
void remote_repeat_symbols(struct remote_space *space);

struct remote_jit *remote_space_jit(const struct remote_space *space);

/* For stubs.c: the address that each return stub stands for. */
struct map *remote_space_return_stubs(const struct remote_space *space);

#endif
