#include "preload/call/function.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "liblttctf/process/settings.h"
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/rundir.h"
#include "liblttctf/shared/site-state.h"
#include "liblttctf/shared/sys.h"

struct call_function *call_functions;
size_t call_function_count;
struct call_list function_prototypes;
struct call_list function_patterns;

static struct table_file {
	struct lttctf_call_table *shared;
	/* We read only this copy, which no other process can change. A zero byte follows it. */
	const char *copy;
	size_t size;
} table_file;

static bool map_table(struct table_file *file, int fd)
{
	struct stat status;

	if (lttctf_sys(SYS_fstat, fd, &status) < 0 ||
	    status.st_size < (off_t)sizeof(struct lttctf_call_table))
		return false;
	file->size = status.st_size;
	file->shared = lttctf_map_shared(fd, 0, file->size, PROT_READ | PROT_WRITE);
	file->copy = lttctf_map_private(file->size + 1);
	return file->shared && file->copy &&
	       lttctf_sys(SYS_pread64, fd, file->copy, file->size, 0) == status.st_size;
}

static bool load_site(struct lttctf_site *site, struct lttctf_event_layout *layout,
		      const struct table_file *file, uint32_t offset)
{
	if (offset >= file->size)
		return false;
	lttctf_site_init(site, file->copy + offset);
	return lttctf_descriptor_parse((const void *)(file->copy + offset), file->size - offset,
				       layout);
}

static bool load_function(struct call_function *function, const struct table_file *file,
			  const struct lttctf_call_entry *entry)
{
	struct lttctf_event_layout layouts[LTTCTF_CALL_EVENTS];

	if (entry->name_offset >= file->size)
		return false;
	function->name = file->copy + entry->name_offset;
	if (!entry->descriptor_offsets[LTTCTF_CALL_BEGIN])
		return true;
	for (int event = 0; event < LTTCTF_CALL_EVENTS; event++) {
		if (!load_site(&function->sites[event], &layouts[event], file,
			       entry->descriptor_offsets[event]))
			return false;
	}
	function->parameter_count = layouts[LTTCTF_CALL_BEGIN].field_count;
	for (unsigned int i = 0; i < function->parameter_count; i++)
		function->parameter_types[i] = layouts[LTTCTF_CALL_BEGIN].fields[i].type;
	if (layouts[LTTCTF_CALL_END].field_count)
		function->result_type = layouts[LTTCTF_CALL_END].fields[0].type;
	return true;
}

static bool load_functions(const struct table_file *file)
{
	const struct lttctf_call_table *table = (const void *)file->copy;
	size_t count = 0;

	for (int list = 0; list < LTTCTF_CALL_LISTS; list++)
		count += table->counts[list];
	if (table->version != LTTCTF_CALLS_VERSION ||
	    count > (file->size - sizeof(*table)) / sizeof(table->entries[0]))
		return false;
	call_functions = lttctf_map_private(count * sizeof(*call_functions));
	if (!call_functions)
		return false;
	for (size_t i = 0; i < count; i++) {
		call_functions[i].shared = &file->shared->entries[i];
		if (!load_function(&call_functions[i], file, &table->entries[i]))
			return false;
	}
	call_function_count = table->counts[LTTCTF_LIST_CALLS];
	function_prototypes = (struct call_list){ call_functions + call_function_count,
						  table->counts[LTTCTF_LIST_FUNCTION_PROTOTYPES] };
	function_patterns =
		(struct call_list){ function_prototypes.items + function_prototypes.count,
				    table->counts[LTTCTF_LIST_FUNCTION_PATTERNS] };
	return true;
}

bool call_functions_load(void)
{
	const char *rundir = lttctf_setting(LTTCTF_RUNDIR_VARIABLE);
	int fd = rundir ? lttctf_rundir_open_file(rundir, LTTCTF_CALLS_NAME) : -1;
	bool is_mapped;

	if (fd < 0)
		return false;
	is_mapped = map_table(&table_file, fd);
	lttctf_sys(SYS_close, fd);
	return is_mapped && load_functions(&table_file);
}

void call_functions_unload(void)
{
	call_function_count = 0;
	lttctf_unmap(table_file.shared, table_file.size, true);
	table_file.shared = NULL;
}

void call_functions_change_rundir(const char *rundir)
{
	int fd = table_file.shared ? lttctf_rundir_open_file(rundir, LTTCTF_CALLS_NAME) : -1;
	struct stat status;

	if (fd < 0 || lttctf_sys(SYS_fstat, fd, &status) < 0 ||
	    (size_t)status.st_size != table_file.size ||
	    lttctf_sys(SYS_mmap, table_file.shared, table_file.size, PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_FIXED, fd, 0) < 0)
		lttctf_unmap(table_file.shared, table_file.size, true);
	if (fd >= 0)
		lttctf_sys(SYS_close, fd);
}

void call_functions_report_all(enum lttctf_call_outcome outcome)
{
	for (size_t i = 0; i < call_function_count; i++)
		call_function_report(&call_functions[i], outcome);
}

struct call_function *call_list_find(const struct call_list *list, const char *name)
{
	size_t low = 0;
	size_t high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		int order = strcmp(name, list->items[middle].name);

		if (order == 0)
			return &list->items[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

struct call_function *call_function_named(const char *name)
{
	return call_list_find(&(struct call_list){ call_functions, call_function_count }, name);
}
