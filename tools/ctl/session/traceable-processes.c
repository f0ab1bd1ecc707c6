#include "tools/ctl/session/traceable-processes.h"

#include <unistd.h>

#include "tools/common/listing.h"
#include "tools/common/message.h"
#include "tools/common/procfs.h"
#include "tools/common/units.h"
#include "tools/protocol/protocol.h"
#include "tools/protocol/user-rundir.h"

#define DELETED_MARK " (deleted)"

struct survey {
	const char *rundir;
	struct census_entry entry;
	bool has_control;
	bool has_lost_control;
	bool has_buffer;
};

static void read_header(struct survey *survey, const char *path)
{
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct lttctf_buffer_header header;

	if (fd < 0)
		return;
	if (pread(fd, &header, sizeof(header), 0) == sizeof(header)) {
		memcpy(survey->entry.program, header.program, sizeof(header.program) - 1);
		survey->entry.has_shim = header.flags & LTTCTF_BUFFER_HAS_SHIM;
	}
	close(fd);
}

static bool look_at(const char *path, void *context)
{
	struct survey *survey = context;
	size_t length = strlen(survey->rundir);
	const char *name;

	if (strncmp(path, survey->rundir, length) != 0 || path[length] != '/')
		return false;
	name = path + length + 1;
	survey->has_control |= strcmp(name, LTTCTF_CONTROL_NAME) == 0;
	survey->has_lost_control |= strcmp(name, LTTCTF_CONTROL_NAME DELETED_MARK) == 0;
	if (!survey->has_buffer &&
	    strncmp(name, LTTCTF_BUFFER_PREFIX, strlen(LTTCTF_BUFFER_PREFIX)) == 0) {
		survey->has_buffer = true;
		read_header(survey, path);
	}
	/* The daemon maps buffer files too. */
	return strncmp(name, LEDGER_NAME, strlen(LEDGER_NAME)) == 0;
}

static void add_process(struct census *census, const char *rundir, int32_t pid)
{
	struct survey survey = { rundir, .entry.pid = pid };

	if (pid <= 0 || pid == getpid() || procfs_find_mapping(pid, look_at, &survey))
		return;
	if (survey.has_lost_control && !census->cut_off_count++)
		census->first_cut_off = survey.entry;
	if (!survey.has_control)
		return;
	census->items =
		xgrow(census->items, &census->capacity, census->count + 1, sizeof(survey.entry));
	census->items[census->count++] = survey.entry;
}

struct census census_take(void)
{
	char *rundir = realpath(user_rundir_path(), NULL);
	struct listing processes = listing_open(AT_FDCWD, "/proc");
	struct census census = { 0 };

	for (int i = 0; rundir && i < processes.count; i++)
		add_process(&census, rundir,
			    (int32_t)strtol(listing_name(&processes, i), NULL, 10));
	listing_close(&processes);
	free(rundir);
	return census;
}

void census_warn(const struct census *census, struct pairs *reply)
{
	size_t count = census->cut_off_count;

	if (!count)
		return;
	pairs_give(
		reply, "notice",
		xformat("%s %s (pid %d%s) cannot be traced until restarted, because something deleted the "
			"files in %s; logind does so at logout, unless `loginctl enable-linger` is on",
			format_count(count).text, plural(count, "process", "processes"),
			census->first_cut_off.pid, count > 1 ? " and others" : "",
			user_rundir_path()));
	say("%s", pairs_find(reply, "notice"));
}
