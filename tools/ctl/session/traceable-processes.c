#include "tools/ctl/session/traceable-processes.h"

#include <unistd.h>

#include "liblttctf/shared/rundir.h"
#include "tools/common/listing.h"
#include "tools/common/message.h"
#include "tools/common/procfs.h"
#include "tools/common/units.h"
#include "tools/ctl/target/shim-state.h"
#include "tools/protocol/mapped-rundir.h"
#include "tools/protocol/probe.h"
#include "tools/protocol/protocol.h"
#include "tools/protocol/user-rundir.h"

#define DELETED_MARK " (deleted)"

struct mapping_scan {
	const char *rundir;
	bool has_control;
	bool has_deleted_control;
};

static bool check_mapping(const char *path, void *context)
{
	struct mapping_scan *scan = context;
	const char *name = basename(path);
	size_t length = strlen(scan->rundir);
	bool is_own =
		(size_t)(name - path) == length + 1 && strncmp(path, scan->rundir, length) == 0;

	scan->has_control |= strcmp(name, LTTCTF_CONTROL_NAME) == 0;
	scan->has_deleted_control |= is_own && strcmp(name, LTTCTF_CONTROL_NAME DELETED_MARK) == 0;
	/* The probe and the daemon map the control file too. */
	return strcmp(name, PROBE_NAME) == 0 ||
	       (is_own && strncmp(name, SAVED_STATE_NAME, strlen(SAVED_STATE_NAME)) == 0);
}

static void add_process(struct traceable_processes *processes, const char *rundir, int32_t pid)
{
	struct mapping_scan scan = { .rundir = rundir };
	struct traceable_process entry = { .pid = pid };
	struct lttctf_guest_record mapped;
	struct shim_state state;

	if (pid <= 0 || pid == getpid() || procfs_find_mapping(pid, check_mapping, &scan))
		return;
	if (scan.has_deleted_control && !processes->unreachable_count++)
		processes->first_unreachable = entry;
	if (!scan.has_control || !rundir_reaches(rundir, pid, &mapped))
		return;
	state = shim_state_of(pid);
	/* It is attached for one recording, which may be over. */
	if (state.has_shim && !state.stays && !state.has_runtime)
		return;
	entry.has_shim = state.stays;
	memcpy(entry.program, state.program, sizeof(entry.program));
	if (!process_title(pid, entry.title))
		memcpy(entry.title, entry.program, sizeof(entry.title));
	processes->items =
		xgrow(processes->items, &processes->capacity, processes->count + 1, sizeof(entry));
	processes->items[processes->count++] = entry;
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
