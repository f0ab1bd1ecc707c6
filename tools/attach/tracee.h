/* The process to attach to, and where things are in it. All that comes from it is untrusted. */
#ifndef LTTCTF_ATTACH_TRACEE_H
#define LTTCTF_ATTACH_TRACEE_H

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

#include "tools/remote/space.h"

#define SHIM_NAME "liblttctf-preload.so"
#define MAX_ALLOCATORS 8
#define MAX_AUXV_ENTRIES 64

struct range {
	uint64_t start;
	uint64_t size;
};

static inline bool range_has(struct range range, uint64_t address)
{
	return address - range.start < range.size;
}

struct tracee {
	int32_t pid;
	int32_t tid; /* of a thread that lives: /proc/PID shows little once the first has ended */
	int memory; /* /proc/TID/mem, or a negative errno value */
	uint64_t entry; /* of the executable; 0 during an exec */
	uint64_t loader_base; /* 0 if the executable names no loader */
	Elf64_auxv_t auxv[MAX_AUXV_ENTRIES];
	uint64_t random; /* differs in each image */
	struct remote_space *space;
	struct range main_stack;
	char *rundir;
	/* Each may be NULL, and lasts until the next tracee_refresh(). */
	const struct remote_module *executable, *loader, *libc, *vdso, *shim;
	const struct remote_module *allocators[MAX_ALLOCATORS + 1]; /* other than `libc` */
};

/* These two return 0, or the negative errno value of reading its maps. Close it either way. */
int tracee_open(struct tracee *tracee, int32_t pid, int32_t tid);
int tracee_refresh(struct tracee *tracee);
void tracee_close(struct tracee *tracee);

/* Those two leave `allocators` empty, since this reads the symbols of every module. */
void tracee_find_allocators(struct tracee *tracee);

/* These reach the image that was opened, and never one that has replaced it. */
bool tracee_read(const struct tracee *tracee, uint64_t address, void *to, size_t size);
bool tracee_write(const struct tracee *tracee, uint64_t address, const void *from, size_t size);

/* Whether this thread still runs the image that was opened. */
bool tracee_is_image_of(const struct tracee *tracee, int32_t tid);

/* An exported function or variable. Its size is 0 if there is none. */
struct range module_export(const struct remote_module *module, const char *name);

/* It may be another copy than the program's own. */
bool module_is_libc(const struct remote_module *module);

static inline bool module_has(const struct remote_module *module, uint64_t address)
{
	return module && address - module->start < module->size;
}

#endif
