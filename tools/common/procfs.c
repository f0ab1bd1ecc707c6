#include "tools/common/procfs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/listing.h"

/* See proc(5), and PF_EXITING in the kernel's sched.h. */
#define FLAGS_FIELD 9
#define EXIT_STATUS_FIELD 52
#define FLAG_EXITING 4

static FILE *open_entry(int32_t pid, const char *name)
{
	char *path = xformat("/proc/%d/%s", pid, name);
	FILE *file = fopen(path, "re");

	free(path);
	return file;
}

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
	struct listing threads;
	int32_t found = pid;
	char *path;

	if (!has_ended(pid))
		return pid;
	path = xformat("/proc/%d/task", pid);
	threads = listing_open(AT_FDCWD, path);
	for (int i = 0; found == pid && i < threads.count; i++) {
		int32_t tid = (int32_t)strtol(listing_name(&threads, i), NULL, 10);

		found = has_ended(tid) ? pid : tid;
	}
	listing_close(&threads);
	free(path);
	return found;
}

bool procfs_find_mapping(int32_t pid, bool (*match)(const char *path, void *context), void *context)
{
	FILE *maps = open_entry(procfs_living_thread(pid), "maps");
	bool is_found = false;
	char *line = NULL;
	size_t size;

	if (!maps)
		return false;
	while (!is_found && getline(&line, &size, maps) > 0) {
		const char *path = strchr(line, '/');

		line[strcspn(line, "\n")] = '\0';
		is_found = path && match(path, context);
	}
	free(line);
	fclose(maps);
	return is_found;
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
	FILE *file = open_entry(pid, "stat");
	char text[2048] = "";
	const char *at;

	if (!file)
		return -1;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	/* The second field is a name in brackets, which may hold anything. */
	at = strrchr(text, ')');
	for (int field = 3; at && (at = strchr(at + 1, ' ')); field++) {
		if (field == FLAGS_FIELD && !(strtoul(at, NULL, 10) & FLAG_EXITING))
			return PROCFS_STILL_RUNS;
		if (field == EXIT_STATUS_FIELD)
			return (int)strtol(at, NULL, 10);
	}
	return -1;
}
