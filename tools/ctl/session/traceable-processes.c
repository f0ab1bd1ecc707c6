#include "tools/ctl/session/traceable-processes.h"

#include <unistd.h>

#include "liblttctf/shared/rundir.h"
#include "tools/common/listing.h"
#include "tools/common/message.h"
#include "tools/common/procfs.h"
#include "tools/common/units.h"
#include "tools/protocol/probe.h"
#include "tools/ctl/target/shim-state.h"
#include "tools/protocol/protocol.h"
#include "tools/protocol/user-rundir.h"

#define DELETED_MARK " (deleted)"

struct mapping_scan {
	const char *rundir;
	struct traceable_process entry;
	bool has_control;
	bool has_deleted_control;
	char last_buffer[LTTCTF_FILE_NAME_SIZE]; /* each ring is another mapping of it */
	bool has_runtime;
	bool has_passing_shim; /* it is attached for one recording, which may be over */
};

static void read_header(struct mapping_scan *scan, const char *path)
{
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct lttctf_buffer_header header;

	if (fd < 0)
		return;
	if (pread(fd, &header, sizeof(header), 0) == sizeof(header)) {
		memcpy(scan->entry.program, header.program, sizeof(header.program) - 1);
		scan->entry.has_shim |= shim_stays(header.flags);
		scan->has_runtime |= !(header.flags & LTTCTF_BUFFER_HAS_SHIM);
		scan->has_passing_shim |=
			!shim_stays(header.flags) && (header.flags & LTTCTF_BUFFER_HAS_SHIM);
	}
	close(fd);
}

static bool check_mapping(const char *path, void *context)
{
	struct mapping_scan *scan = context;
	size_t length = strlen(scan->rundir);
	const char *name;

	/* The probe maps the control file too. */
	if (strcmp(basename(path), PROBE_NAME) == 0)
		return true;
	if (strncmp(path, scan->rundir, length) != 0 || path[length] != '/')
		return false;
	name = path + length + 1;
	scan->has_control |= strcmp(name, LTTCTF_CONTROL_NAME) == 0;
	scan->has_deleted_control |= strcmp(name, LTTCTF_CONTROL_NAME DELETED_MARK) == 0;
	if (strncmp(name, LTTCTF_BUFFER_PREFIX, strlen(LTTCTF_BUFFER_PREFIX)) == 0 &&
	    strcmp(name, scan->last_buffer) != 0) {
		snprintf(scan->last_buffer, sizeof(scan->last_buffer), "%s", name);
		read_header(scan, path);
	}
	/* The daemon maps buffer files too. */
	return strncmp(name, SAVED_STATE_NAME, strlen(SAVED_STATE_NAME)) == 0;
}

static void add_process(struct traceable_processes *processes, const char *rundir, int32_t pid)
{
	struct mapping_scan scan = { rundir, .entry.pid = pid };

	if (pid <= 0 || pid == getpid() || procfs_find_mapping(pid, check_mapping, &scan))
		return;
	if (scan.has_deleted_control && !processes->unreachable_count++)
		processes->first_unreachable = scan.entry;
	if (!scan.has_control || (scan.has_passing_shim && !scan.has_runtime))
		return;
	if (!process_title(pid, scan.entry.title))
		memcpy(scan.entry.title, scan.entry.program, sizeof(scan.entry.title));
	processes->items = xgrow(processes->items, &processes->capacity, processes->count + 1,
				 sizeof(scan.entry));
	processes->items[processes->count++] = scan.entry;
}

struct traceable_processes traceable_processes_find(void)
{
	char *rundir = realpath(user_rundir_path(), NULL);
	struct listing proc = listing_open(AT_FDCWD, "/proc");
	struct traceable_processes processes = { 0 };

	for (int i = 0; rundir && i < proc.count; i++)
		add_process(&processes, rundir, (int32_t)strtol(listing_name(&proc, i), NULL, 10));
	listing_close(&proc);
	free(rundir);
	return processes;
}

void traceable_processes_warn(const struct traceable_processes *processes, struct pairs *reply)
{
	size_t count = processes->unreachable_count;

	if (!count)
		return;
	pairs_adopt(
		reply, "notice",
		xformat("%s %s (pid %d%s) cannot be traced until restarted or given to `lttctf attach`, because something deleted the "
			"files in %s; logind does so at logout, unless `loginctl enable-linger` is on",
			format_count(count).text, plural(count, "process", "processes"),
			processes->first_unreachable.pid, count > 1 ? " and others" : "",
			user_rundir_path()));
	say("%s", pairs_find(reply, "notice"));
}
