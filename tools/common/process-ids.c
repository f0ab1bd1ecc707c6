#include "tools/common/process-ids.h"

#include <string.h>

#include "liblttctf/shared/rundir.h"
#include "tools/common/alloc.h"

static bool is_line_of(const char *line, const char *label)
{
	return strncmp(line, label, strlen(label)) == 0;
}

bool process_ids_read(int32_t id, struct process_ids *ids)
{
	char *path = xformat("/proc/%d/status", id);
	FILE *file = fopen(path, "re");
	bool is_found = false;
	char *line = NULL;
	size_t size;

	free(path);
	if (!file)
		return false;
	*ids = (struct process_ids){ .own_id = id };
	while (getline(&line, &size, file) > 0) {
		char *at = line + strcspn(line, "\t");
		unsigned long first = strtoul(at, &at, 10);

		if (is_line_of(line, "Uid:")) {
			is_found = true;
			ids->real_uid = first;
			ids->uid = strtoul(at, NULL, 10);
		} else if (is_line_of(line, "Gid:")) {
			ids->gid = strtoul(at, NULL, 10);
		} else if (is_line_of(line, "NSpid:\t")) {
			ids->own_id = (int32_t)strtol(strrchr(line, '\t'), NULL, 10);
		}
	}
	free(line);
	fclose(file);
	return is_found;
}

uint32_t process_pid_namespace(int32_t id)
{
	char *link = xformat("/proc/%d/ns/pid", id);
	uint32_t inode = lttctf_namespace_at(link);

	free(link);
	return inode;
}
