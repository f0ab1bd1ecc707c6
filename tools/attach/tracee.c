#include "tools/attach/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "liblttctf/shared/layout.h"
#include "tools/attach/tasks.h"
#include "tools/common/alloc.h"
#include "tools/common/procfs.h"
#include "tools/remote/exports.h"
#include "tools/remote/memory.h"

#define MAX_LINK_MAPS 4096

static void read_auxv(int32_t tid, Elf64_auxv_t auxv[MAX_AUXV_ENTRIES])
{
	char text[TASK_TEXT_SIZE] = "";

	task_read_file(tid, "auxv", text);
	memcpy(auxv, text, MAX_AUXV_ENTRIES * sizeof(*auxv));
}

static uint64_t auxv_value(const struct tracee *tracee, uint64_t type)
{
	for (size_t i = 0; i < MAX_AUXV_ENTRIES; i++) {
		if (tracee->auxv[i].a_type == type)
			return tracee->auxv[i].a_un.a_val;
	}
	return 0;
}

static bool note_mapping(const struct procfs_mapping *mapping, void *context)
{
	const char *path = mapping->path;
	const char *name = strrchr(path, '/');
	struct tracee *tracee = context;

	if (strcmp(path, "[stack]") == 0)
		tracee->main_stack = (struct range){ mapping->start, mapping->size };
	if (!tracee->rundir && name && name > path && strcmp(name + 1, LTTCTF_CONTROL_NAME) == 0)
		tracee->rundir = xformat("%.*s", (int)(name - path), path);
	return false;
}

bool module_is_libc(const struct remote_module *module)
{
	const char *name = module ? basename(module->path) : "";

	return strncmp(name, "libc.so.6", strlen("libc.so.6")) == 0 ||
	       strncmp(name, "libc-2.", strlen("libc-2.")) == 0;
}

/* dlmopen() and LD_AUDIT load further copies. Only the loader's list tells which is the program's.
 */
static const struct remote_module *find_libc(const struct tracee *tracee)
{
	uint64_t debug = remote_export(tracee->loader, "_r_debug", NULL);
	const struct remote_module *module = NULL;
	struct link_map map;
	uint64_t next;

	/* Such a process will be refused, for a reason that is yet to be found. */
	if (!debug || !tracee_read(tracee, debug + offsetof(struct r_debug, r_map), &next, 8)) {
		do
			module = remote_module_after(tracee->space, module ? module->serial : 0);
		while (module && !module_is_libc(module));
		return module;
	}
	for (int i = 0; i < MAX_LINK_MAPS && next && tracee_read(tracee, next, &map, sizeof(map));
	     i++) {
		module = remote_module_at(tracee->space, (uintptr_t)map.l_ld);
		if (module_is_libc(module))
			return module;
		next = (uintptr_t)map.l_next;
	}
	return NULL;
}

static void find_modules(struct tracee *tracee)
{
	const struct remote_space *space = tracee->space;

	tracee->executable = remote_module_at(space, tracee->entry);
	tracee->loader = tracee->loader_base ? remote_module_at(space, tracee->loader_base) :
					       tracee->executable;
	tracee->libc = find_libc(tracee);
	tracee->vdso = remote_module_named(space, REMOTE_VDSO_PATH);
	tracee->shim = remote_module_named(space, SHIM_NAME) ?:
			       remote_module_named(space, "memfd:" SHIM_NAME);
	tracee->allocators[0] = NULL;
}

void tracee_find_allocators(struct tracee *tracee)
{
	const struct remote_module *module = NULL;
	size_t count = 0;

	while (count < MAX_ALLOCATORS &&
	       (module = remote_module_after(tracee->space, module ? module->serial : 0))) {
		/* The malloc of TBB only jumps to a second library. */
		if (module != tracee->libc && module != tracee->loader && module != tracee->shim &&
		    (remote_export(module, "malloc", NULL) ||
		     remote_export(module, "scalable_malloc", NULL)))
			tracee->allocators[count++] = module;
	}
	tracee->allocators[count] = NULL;
}

int tracee_refresh(struct tracee *tracee)
{
	int result = remote_space_read_maps(tracee->space);

	procfs_visit_mappings(tracee->tid, note_mapping, tracee);
	find_modules(tracee);
	return result;
}

int tracee_open(struct tracee *tracee, int32_t pid, int32_t tid)
{
	char *path = xformat("/proc/%d/mem", tid);

	*tracee = (struct tracee){ .pid = pid, .tid = tid, .space = remote_space_new(tid) };
	tracee->memory = open(path, O_RDWR | O_CLOEXEC);
	if (tracee->memory < 0)
		tracee->memory = -errno;
	free(path);
	read_auxv(tid, tracee->auxv);
	tracee->entry = auxv_value(tracee, AT_ENTRY);
	tracee->loader_base = auxv_value(tracee, AT_BASE);
	tracee_read(tracee, auxv_value(tracee, AT_RANDOM), &tracee->random, sizeof(tracee->random));
	return tracee_refresh(tracee);
}

void tracee_close(struct tracee *tracee)
{
	if (!tracee->space)
		return;
	if (tracee->memory >= 0)
		close(tracee->memory);
	remote_space_free(tracee->space);
	free(tracee->rundir);
	*tracee = (struct tracee){ 0 };
}

bool tracee_read(const struct tracee *tracee, uint64_t address, void *to, size_t size)
{
	return tracee->memory >= 0 &&
	       pread(tracee->memory, to, size, (off_t)address) == (ssize_t)size;
}

bool tracee_write(const struct tracee *tracee, uint64_t address, const void *from, size_t size)
{
	return pwrite(tracee->memory, from, size, (off_t)address) == (ssize_t)size;
}

/*
 * A process can choose its own AT_RANDOM, and so the word there. It cannot foretell the rest of the
 * vector that the kernel will give a set-user-id program.
 */
bool tracee_is_image_of(const struct tracee *tracee, int32_t tid)
{
	Elf64_auxv_t auxv[MAX_AUXV_ENTRIES];
	uint64_t random;

	read_auxv(tid, auxv);
	return memcmp(auxv, tracee->auxv, sizeof(auxv)) == 0 &&
	       remote_read(tid, auxv_value(tracee, AT_RANDOM), &random, sizeof(random)) ==
		       sizeof(random) &&
	       random == tracee->random;
}

struct range module_export(const struct remote_module *module, const char *name)
{
	struct range range = { 0 };

	range.start = remote_export(module, name, &range.size);
	return range;
}
