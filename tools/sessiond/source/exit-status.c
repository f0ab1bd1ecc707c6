#include "tools/sessiond/source/exit-status.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/procfs.h"
#include "tools/sessiond/source/buffer-file.h"

/* The first version of struct pidfd_info, in which Linux 6.15 added the exit status. */
struct exit_info {
	uint64_t mask;
	uint64_t cgroup;
	uint32_t ids[11];
	int32_t exit_status;
};

#define GET_INFO _IOWR(0xff, 11, struct exit_info)
#define INFO_EXIT (1U << 3)

void exit_status_watch(struct exit_watch *exit_watch, int32_t pid, const char *buffer_name)
{
	*exit_watch =
		(struct exit_watch){ .pid = pid, .pidfd = (int)syscall(SYS_pidfd_open, pid, 0) };
	exit_watch->was_gone = exit_watch->pidfd < 0 && errno == ESRCH;
	if (exit_watch->pidfd < 0 ||
	    (!fds_are_scarce(exit_watch->pidfd) && procfs_maps_file(pid, buffer_name)))
		return;
	exit_watch->was_gone = exit_status_has_ended(exit_watch);
	fd_close(&exit_watch->pidfd);
}

bool exit_status_has_ended(const struct exit_watch *exit_watch)
{
	struct pollfd process = { .fd = exit_watch->pidfd, .events = POLLIN };

	return exit_watch->was_gone || (exit_watch->pidfd >= 0 && poll(&process, 1, 0) > 0);
}

int exit_status_signal(const struct exit_watch *exit_watch)
{
	struct exit_info info = { .mask = INFO_EXIT };
	int status;

	if (exit_watch->pidfd < 0)
		return -1;
	/* The order matters: /proc knows until the process is reaped, and the pidfd after that. */
	status = procfs_exit_status(exit_watch->pid);
	if (ioctl(exit_watch->pidfd, GET_INFO, &info) == 0 && (info.mask & INFO_EXIT))
		status = info.exit_status;
	if (status < 0)
		return -1;
	return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}
