#include "tools/attach/target.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "liblttctf/shared/layout.h"
#include "tools/attach/tasks.h"
#include "tools/common/alloc.h"
#include "tools/remote/exports.h"
#include "tools/remote/memory.h"

static void read_auxv(struct target *target)
{
	union {
		char text[TASK_TEXT_SIZE];
		Elf64_auxv_t entries[TASK_TEXT_SIZE / sizeof(Elf64_auxv_t)];
	} auxv;
	int size = task_read_file(target->tid, "auxv", auxv.text);

	for (int i = 0; i < size / (int)sizeof(Elf64_auxv_t); i++) {
		if (auxv.entries[i].a_type == AT_ENTRY)
			target->entry = auxv.entries[i].a_un.a_val;
		else if (auxv.entries[i].a_type == AT_BASE)
			target->loader_base = auxv.entries[i].a_un.a_val;
		else if (auxv.entries[i].a_type == AT_RANDOM)
			target->random_address = auxv.entries[i].a_un.a_val;
	}
}

static void read_mapping(struct target *target, char *line)
{
	char *end;
	uint64_t start = strtoull(line, &end, 16);
	char *path = strpbrk(line, "/[");
	char *name = strrchr(line, '/');

	if (path && strcmp(path, "[stack]\n") == 0)
		target->main_stack = (struct range){ start, strtoull(end + 1, NULL, 16) - start };
	if (!target->rundir && name && name > path &&
	    strcmp(name + 1, LTTCTF_CONTROL_NAME "\n") == 0)
		target->rundir = xformat("%.*s", (int)(name - path), path);
}

static void read_mappings(struct target *target)
{
	char *path = xformat("/proc/%d/maps", target->tid);
	FILE *maps = fopen(path, "re");
	char *line = NULL;
	size_t size;

	while (maps && getline(&line, &size, maps) > 0)
		read_mapping(target, line);
	if (maps)
		fclose(maps);
	free(line);
	free(path);
}

static void find_modules(struct target *target)
{
	const struct remote_space *space = target->space;
	const struct remote_module *module = NULL;
	size_t count = 0;

	target->executable = remote_module_at(space, target->entry);
	target->loader = target->loader_base ? remote_module_at(space, target->loader_base) :
					       target->executable;
	target->libc =
		remote_module_named(space, "libc.so.6") ?: remote_module_named(space, "libc-2.");
	target->vdso = remote_module_named(space, REMOTE_VDSO_PATH);
	target->shim = remote_module_named(space, SHIM_NAME) ?:
			       remote_module_named(space, "memfd:" SHIM_NAME);
	while (count < MAX_ALLOCATORS &&
	       (module = remote_module_after(space, module ? module->serial : 0))) {
		/* The malloc of TBB only jumps to a second library. */
		if (module != target->libc && module != target->loader && module != target->shim &&
		    (remote_export(module, "malloc", NULL) ||
		     remote_export(module, "scalable_malloc", NULL)))
			target->allocators[count++] = module;
	}
	target->allocators[count] = NULL;
}

int target_refresh(struct target *target)
{
	int result = remote_space_read_maps(target->space);

	read_mappings(target);
	find_modules(target);
	return result;
}

int target_open(struct target *target, int32_t pid, int32_t tid)
{
	char *path = xformat("/proc/%d/mem", tid);

	*target = (struct target){ .pid = pid, .tid = tid, .space = remote_space_new(tid) };
	target->memory = open(path, O_RDWR | O_CLOEXEC);
	if (target->memory < 0)
		target->memory = -errno;
	free(path);
	read_auxv(target);
	target_read(target, target->random_address, &target->random, sizeof(target->random));
	return target_refresh(target);
}

void target_close(struct target *target)
{
	if (!target->space)
		return;
	if (target->memory >= 0)
		close(target->memory);
	remote_space_free(target->space);
	free(target->rundir);
	*target = (struct target){ 0 };
}

bool target_read(const struct target *target, uint64_t address, void *to, size_t size)
{
	return target->memory >= 0 &&
	       pread(target->memory, to, size, (off_t)address) == (ssize_t)size;
}

bool target_write(const struct target *target, uint64_t address, const void *from, size_t size)
{
	return pwrite(target->memory, from, size, (off_t)address) == (ssize_t)size;
}

bool target_is_image_of(const struct target *target, int32_t tid)
{
	uint64_t random;

	return remote_read(tid, target->random_address, &random, sizeof(random)) ==
		       sizeof(random) &&
	       random == target->random;
}

struct range module_export(const struct remote_module *module, const char *name)
{
	struct range range = { 0 };

	range.start = remote_export(module, name, &range.size);
	return range;
}
