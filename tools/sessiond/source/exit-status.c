#include "tools/sessiond/source/exit-status.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/procfs.h"
#include "tools/protocol/exit-notes.h"

/* The first version of struct pidfd_info, in which Linux 6.15 added the exit status. */
struct exit_info {
	uint64_t mask;
	uint64_t cgroup;
	uint32_t ids[11];
	int32_t exit_status;
};

#define GET_INFO _IOWR(0xff, 11, struct exit_info)
#define INFO_EXIT (1U << 3)

/* If we have not looked for longer, as when we were stopped, it may have ended long ago. */
#define RECENT_NS LTTCTF_NS_PER_SECOND

struct exit_watch exit_watch_start(int32_t pid, int pidfd)
{
	struct exit_watch watch = { .pid = pid,
				    .pidfd = pidfd >= 0 ? pidfd :
							  (int)syscall(SYS_pidfd_open, pid, 0),
				    .status = EXIT_STATUS_UNKNOWN };

	watch.was_gone = watch.pidfd < 0 && errno == ESRCH;
	if (watch.pidfd >= 0 && fds_are_scarce(watch.pidfd))
		fd_close(&watch.pidfd);
	return watch;
}

static bool is_dead(const struct exit_watch *watch)
{
	struct pollfd process = { .fd = watch->pidfd, .events = POLLIN };

	return watch->pidfd >= 0 && poll(&process, 1, 0) > 0;
}

static int ask_kernel(const struct exit_watch *watch)
{
	struct exit_info info = { .mask = INFO_EXIT };
	int status;

	if (watch->pidfd < 0)
		return EXIT_STATUS_UNKNOWN;
	/* The order matters: /proc knows until the process is reaped, and the pidfd after that. */
	status = procfs_exit_status(watch->pid);
	if (ioctl(watch->pidfd, GET_INFO, &info) == 0 && (info.mask & INFO_EXIT))
		return info.exit_status;
	if (status == PROCFS_STILL_RUNS && !is_dead(watch))
		return EXIT_STATUS_RUNS_ON;
	return status < 0 ? EXIT_STATUS_UNKNOWN : status;
}

/* The pid may be of another namespace. Its process is believed if it maps the file, or is ending.
 */
static void check_identity(struct exit_watch *watch, const struct buffer_file *file)
{
	watch->is_checked = true;
	if (watch->pidfd < 0 || is_dead(watch))
		return;
	if (procfs_maps_file(watch->pid, entry_of_file(file->name).text))
		watch->alive_ns = lttctf_monotonic_ns();
	else if (ask_kernel(watch) == EXIT_STATUS_RUNS_ON)
		fd_close(&watch->pidfd);
}

/* The probe closes its file when the image has ended, but also when it stops looking. */
static void update_from_outside(struct exit_watch *watch, const struct buffer_file *file,
				bool has_no_writer)
{
	const struct lttctf_buffer_header *header = buffer_file_live_header(file);
	uint64_t ended_ns = has_no_writer ? header->ended_ns : 0;

	watch->is_checked = true;
	if (!ended_ns && !watch->was_gone && !is_dead(watch)) {
		watch->alive_ns = lttctf_monotonic_ns();
		return;
	}
	if (!has_no_writer)
		return;
	watch->has_ended = true;
	watch->alive_ns = ended_ns ?: watch->alive_ns;
	watch->status = header->has_executed ? EXIT_STATUS_RUNS_ON : ask_kernel(watch);
	if (watch->status == EXIT_STATUS_UNKNOWN)
		watch->status = exit_notes_find(file->rundir, watch->pid, file->header.birth_ns);
	fd_close(&watch->pidfd);
}

void exit_watch_update(struct exit_watch *watch, const struct buffer_file *file, bool has_no_writer)
{
	uint64_t now;

	if (watch->has_ended)
		return;
	if (file->header.flags & LTTCTF_BUFFER_FROM_OUTSIDE)
		return update_from_outside(watch, file, has_no_writer);
	if (!watch->is_checked)
		check_identity(watch, file);
	now = lttctf_monotonic_ns();
	if (!has_no_writer && !is_dead(watch)) {
		/* Without a pidfd, only the file's lock shows that a process is alive. */
		if (watch->pidfd >= 0 || !buffer_file_live_header(file)->last_child_key)
			watch->alive_ns = now;
		return;
	}
	watch->has_ended = true;
	if (watch->alive_ns && now - watch->alive_ns < RECENT_NS)
		watch->alive_ns = now;
	watch->status = ask_kernel(watch);
	if (watch->status == EXIT_STATUS_UNKNOWN)
		watch->status = exit_notes_find(file->rundir, watch->pid, file->header.birth_ns);
	fd_close(&watch->pidfd);
}

int exit_watch_signal(const struct exit_watch *watch)
{
	if (watch->status == EXIT_STATUS_UNKNOWN)
		return -1;
	return watch->status >= 0 && WIFSIGNALED(watch->status) ? WTERMSIG(watch->status) : 0;
}
