#include "tools/common/procfs.h"

#include <string.h>

#include "tools/common/alloc.h"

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

bool procfs_find_mapping(int32_t pid, bool (*match)(const char *path, void *context), void *context)
{
	FILE *maps = open_entry(pid, "maps");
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
