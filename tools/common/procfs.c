#include "tools/common/procfs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/task.h"

static bool has_ended(int32_t tid)
{
	char *path = xformat("/proc/%d/root", tid);
	char first;
	bool has_no_root = readlink(path, &first, 1) < 0 && errno == ENOENT;

	free(path);
	return has_no_root;
}

int32_t procfs_living_thread(int32_t pid)
{
	struct id_list tids = { 0 };
	int32_t found = pid;

	if (!has_ended(pid))
		return pid;
	task_list_threads(pid, &tids);
	for (size_t i = 0; found == pid && i < tids.count; i++)
		found = has_ended(tids.items[i]) ? pid : tids.items[i];
	free(tids.items);
	return found;
}

/* A line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH". */
static bool parse_mapping(char *line, struct procfs_mapping *mapping)
{
	char *at;

	line[strcspn(line, "\n")] = '\0';
	mapping->start = strtoull(line, &at, 16);
	if (*at != '-')
		return false;
	mapping->size = strtoull(at + 1, &at, 16) - mapping->start;
	if (strnlen(at, sizeof(" rwxp")) < sizeof(" rwxp"))
		return false;
	mapping->is_readable = at[1] == 'r';
	mapping->is_writable = at[2] == 'w';
	mapping->is_executable = at[3] == 'x';
	mapping->offset = strtoull(at + strlen(" rwxp"), &at, 16);
	mapping->major = (uint32_t)strtoul(at, &at, 16);
	mapping->minor = (uint32_t)strtoul(at + (*at == ':'), &at, 16);
	mapping->inode = strtoull(at, &at, 10);
	mapping->path = at + strspn(at, " ");
	return true;
}

int procfs_visit_mappings(int32_t tid, bool (*visit)(const struct procfs_mapping *, void *),
			  void *context)
{
	int fd = task_open(tid, "maps");
	struct procfs_mapping mapping;
	int result = -ESRCH; /* A process that is ending shows nothing. */
	char *line = NULL;
	size_t size;
	FILE *maps;

	if (fd < 0)
		return fd == -ENOENT ? -ESRCH : fd;
	maps = must_have(fdopen(fd, "r"));
	while (result <= 0 && getline(&line, &size, maps) > 0)
		result = parse_mapping(line, &mapping) && visit(&mapping, context);
	free(line);
	fclose(maps);
	return result;
}

struct search {
	bool (*match)(const char *path, void *context);
	void *context;
};

static bool matches(const struct procfs_mapping *mapping, void *context)
{
	const struct search *search = context;

	return mapping->path[0] == '/' && search->match(mapping->path, search->context);
}

bool procfs_find_mapping(int32_t pid, bool (*match)(const char *path, void *context), void *context)
{
	return procfs_visit_mappings(procfs_living_thread(pid), matches,
				     &(struct search){ match, context }) > 0;
}

static bool has_name(const char *path, void *name)
{
	return strcmp(basename(path), name) == 0;
}

bool procfs_maps_file(int32_t pid, const char *name)
{
	return procfs_find_mapping(pid, has_name, (void *)name);
}

int procfs_exit_status(int32_t pid)
{
	struct task task;

	if (!task_read_process_stat(pid, &task))
		return -1;
	return task.is_exiting ? task.exit_status : PROCFS_STILL_RUNS;
}
