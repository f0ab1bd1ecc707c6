#include "tools/remote/space.h"

#include <errno.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/procfs.h"

#define DELETED_SUFFIX " (deleted)"

struct module {
	struct remote_module public;
	struct remote_mapping first; /* the mapping that it was made for */
	size_t range_count;
};

struct range {
	uint64_t start;
	uint64_t end;
	struct module *module; /* NULL for generated code */
};

struct remote_space {
	int32_t process_id;
	int32_t pid; /* or another thread's id, once the first has exited */
	int32_t parent_pid;
	struct range *ranges; /* sorted and disjoint */
	size_t range_count;
	size_t range_capacity;
	struct module **modules; /* by serial */
	size_t module_count;
	size_t module_capacity;
	uint64_t last_serial;
	struct remote_jit *jit;
	struct map *return_stubs;
};

struct remote_space *remote_space_new(int32_t pid)
{
	struct remote_space *space = xcalloc(1, sizeof(*space));

	space->pid = space->process_id = pid;
	space->jit = remote_jit_new(pid);
	space->return_stubs = xcalloc(1, sizeof(*space->return_stubs));
	return space;
}

static struct module *add_module(struct remote_space *space, const struct module *content)
{
	struct module *module = xcalloc(1, sizeof(*module));

	*module = *content;
	space->modules = xgrow(space->modules, &space->module_capacity, space->module_count + 1,
			       sizeof(void *));
	space->modules[space->module_count++] = module;
	return module;
}

struct remote_space *remote_space_fork(const struct remote_space *parent, int32_t pid)
{
	struct remote_space *space = remote_space_new(pid);

	space->parent_pid = parent->pid;
	space->last_serial = parent->last_serial;
	space->range_count = parent->range_count;
	space->ranges =
		xgrow(NULL, &space->range_capacity, parent->range_count + 1, sizeof(struct range));
	for (size_t i = 0; i < parent->range_count; i++)
		space->ranges[i] = parent->ranges[i];
	for (size_t i = 0; i < parent->module_count; i++) {
		struct module *copy = add_module(space, parent->modules[i]);

		copy->public.path = xstrdup(copy->public.path);
		if (copy->public.file)
			copy->public.file->users++;
		for (size_t j = 0; j < space->range_count; j++) {
			if (space->ranges[j].module == parent->modules[i])
				space->ranges[j].module = copy;
		}
	}
	return space;
}

static void drop_unmapped_modules(struct remote_space *space)
{
	size_t kept = 0;

	for (size_t i = 0; i < space->module_count; i++)
		space->modules[i]->range_count = 0;
	for (size_t i = 0; i < space->range_count; i++) {
		if (space->ranges[i].module)
			space->ranges[i].module->range_count++;
	}
	for (size_t i = 0; i < space->module_count; i++) {
		struct module *module = space->modules[i];

		if (module->range_count) {
			space->modules[kept++] = module;
			continue;
		}
		remote_file_release(module->public.file);
		free((char *)module->public.path);
		free(module);
	}
	space->module_count = kept;
}

void remote_space_free(struct remote_space *space)
{
	if (!space)
		return;
	space->range_count = 0;
	drop_unmapped_modules(space);
	remote_jit_free(space->jit);
	map_free(space->return_stubs);
	free(space->return_stubs);
	free(space->ranges);
	free(space->modules);
	free(space);
}

/* The index of the first range that ends after the address. */
static size_t first_range_after(const struct remote_space *space, uint64_t address)
{
	size_t low = 0;

	for (size_t high = space->range_count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (space->ranges[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* What is left of an overlapped range stays. It joins the new one if both have the same module. */
static void put_range(struct remote_space *space, struct range range)
{
	size_t first = first_range_after(space, range.start);
	size_t end = first;
	struct range pieces[3];
	struct range *last;
	size_t count = 0;

	while (end < space->range_count && space->ranges[end].start < range.end)
		end++;
	if (first < end && space->ranges[first].start < range.start) {
		const struct range *old = &space->ranges[first];

		if (old->module == range.module)
			range.start = old->start;
		else
			pieces[count++] = (struct range){ old->start, range.start, old->module };
	}
	last = &pieces[count++];
	*last = range;
	if (first < end && space->ranges[end - 1].end > range.end) {
		const struct range *old = &space->ranges[end - 1];

		if (old->module == range.module)
			last->end = old->end;
		else
			pieces[count++] = (struct range){ range.end, old->end, old->module };
	}
	space->ranges = xgrow(space->ranges, &space->range_capacity, space->range_count + count,
			      sizeof(range));
	memmove(space->ranges + first + count, space->ranges + end,
		(space->range_count - end) * sizeof(range));
	memcpy(space->ranges + first, pieces, count * sizeof(range));
	space->range_count += first + count - end;
}

static struct module *find_module(const struct remote_space *space,
				  const struct remote_mapping *mapping)
{
	for (size_t i = space->module_count; i--;) {
		struct module *module = space->modules[i];
		const struct remote_file *file = module->public.file;
		const struct remote_mapping *own = &module->first;
		uint64_t base = mapping->start - mapping->offset;

		if (own->inode == mapping->inode && own->major == mapping->major &&
		    own->minor == mapping->minor &&
		    (!file ||
		     (remote_file_base(file, mapping, &base) && !remote_file_has_changed(file))) &&
		    base == module->public.base)
			return module;
	}
	return NULL;
}

/* Shared memory has a name and an inode too. */
static bool is_named_memory(const char *path)
{
	static const char *const prefixes[] = { "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (strncmp(path, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	}
	return false;
}

/*
 * The caller frees the path. With no build id to check, a reader could take a file of our own that
 * has the same path for the module. So the path then leads through the process's root.
 */
static char *path_for_readers(const struct remote_space *space, const struct remote_module *module)
{
	const struct remote_file *file = module->file;
	char *path = xstrdup(module->path);
	char *suffix = strrchr(path, ' ');
	struct stat own;
	char *foreign;

	if (suffix && strcmp(suffix, DELETED_SUFFIX) == 0)
		*suffix = '\0';
	if (!file || file->fd < 0 || file->build_id[0] || stat(path, &own) ||
	    (own.st_dev == file->status.st_dev && own.st_ino == file->status.st_ino))
		return path;
	foreign = xformat("/proc/%d/root%s", space->pid, path);
	free(path);
	return foreign;
}

static struct module *module_for(struct remote_space *space, const struct remote_mapping *mapping)
{
	/* A 32-bit process has another vDSO. */
	bool is_vdso = strcmp(mapping->path, "[vdso]") == 0 && mapping->start > UINT32_MAX;
	struct remote_module module = { .base = mapping->start - mapping->offset,
					.start = mapping->start,
					.size = mapping->size,
					.path = is_vdso ? REMOTE_VDSO_PATH : mapping->path,
					.build_id = "" };
	struct module *found;

	if (!is_vdso && (!mapping->inode || mapping->path[0] != '/'))
		return NULL;
	found = find_module(space, mapping);
	if (found)
		return found;
	module.file = is_vdso ? remote_file_of_vdso() :
				remote_file_get(space->pid, space->parent_pid, mapping);
	if (!module.file && (errno == ENOEXEC || is_named_memory(mapping->path)))
		return NULL;
	if (module.file) {
		if (!remote_file_base(module.file, mapping, &module.base)) {
			remote_file_release(module.file);
			return NULL;
		}
		module.start = module.base + module.file->start;
		module.size = module.file->size;
		module.build_id = module.file->build_id;
	}
	module.path = path_for_readers(space, &module);
	module.serial = ++space->last_serial;
	found = add_module(space, &(struct module){ .public = module, .first = *mapping });
	found->first.path = NULL;
	return found;
}

static void add_mapping(const struct remote_mapping *mapping, void *space)
{
	uint64_t end = mapping->start + mapping->size;

	if (end > mapping->start)
		put_range(space, (struct range){ mapping->start, end, module_for(space, mapping) });
}

const struct remote_module *remote_space_add(struct remote_space *space,
					     const struct remote_mapping *mapping)
{
	uint64_t serial = space->last_serial;

	add_mapping(mapping, space);
	drop_unmapped_modules(space);
	return remote_module_after(space, serial);
}

int remote_space_read_maps(struct remote_space *space)
{
	size_t old_count = space->range_count;
	int error;

	space->range_count = 0;
	space->pid = procfs_living_thread(space->process_id);
	error = remote_visit_code(space->pid, add_mapping, space);
	/* After an error nothing was added, so the old ranges are still there. */
	if (error)
		space->range_count = old_count;
	drop_unmapped_modules(space);
	return error;
}

const struct remote_module *remote_module_after(const struct remote_space *space, uint64_t serial)
{
	for (size_t i = 0; serial < space->last_serial && i < space->module_count; i++) {
		if (space->modules[i]->public.serial > serial)
			return &space->modules[i]->public;
	}
	return NULL;
}

bool remote_code_at(const struct remote_space *space, uint64_t address,
		    const struct remote_module **module)
{
	size_t index = first_range_after(space, address);
	bool is_code = index < space->range_count && space->ranges[index].start <= address;

	*module = is_code && space->ranges[index].module ? &space->ranges[index].module->public :
							   NULL;
	return is_code;
}

bool remote_is_code(const struct remote_space *space, uint64_t address)
{
	const struct remote_module *module;

	return remote_code_at(space, address, &module);
}

const struct remote_module *remote_module_at(const struct remote_space *space, uint64_t address)
{
	const struct remote_module *module;

	if (remote_code_at(space, address, &module))
		return module;
	for (size_t i = space->module_count; i--;) {
		module = &space->modules[i]->public;
		if (address - module->start < module->size)
			return module;
	}
	return NULL;
}

const struct remote_module *remote_module_named(const struct remote_space *space,
						const char *prefix)
{
	for (size_t i = 0; i < space->module_count; i++) {
		const struct remote_module *module = &space->modules[i]->public;

		if (strncmp(basename(module->path), prefix, strlen(prefix)) == 0)
			return module;
	}
	return NULL;
}

int32_t remote_space_pid(const struct remote_space *space)
{
	return space->pid;
}

struct remote_jit *remote_space_jit(const struct remote_space *space)
{
	return space->jit;
}

const struct remote_symbol *remote_next_symbol(struct remote_space *space, bool is_last)
{
	return remote_jit_next(space->jit, is_last);
}

void remote_repeat_symbols(struct remote_space *space)
{
	remote_jit_repeat(space->jit);
}

struct map *remote_space_return_stubs(const struct remote_space *space)
{
	return space->return_stubs;
}
