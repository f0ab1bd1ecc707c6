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

void fate_watch(struct fate *fate, int32_t pid, const char *buffer_name)
{
	*fate = (struct fate){ .pid = pid, .pidfd = (int)syscall(SYS_pidfd_open, pid, 0) };
	fate->was_gone = fate->pidfd < 0 && errno == ESRCH;
	if (fate->pidfd < 0 ||
	    (!descriptors_run_short(fate->pidfd) && procfs_maps_file(pid, buffer_name)))
		return;
	fate->was_gone = fate_has_ended(fate);
	fd_close(&fate->pidfd);
}

bool fate_has_ended(const struct fate *fate)
{
	struct pollfd process = { .fd = fate->pidfd, .events = POLLIN };

	return fate->was_gone || (fate->pidfd >= 0 && poll(&process, 1, 0) > 0);
}

int fate_signal(const struct fate *fate)
{
	struct exit_info info = { .mask = INFO_EXIT };
	int status;

	if (fate->pidfd < 0)
		return -1;
	/* In this order: /proc knows until the process is reaped, and the pidfd from then on. */
	status = procfs_exit_status(fate->pid);
	if (ioctl(fate->pidfd, GET_INFO, &info) == 0 && (info.mask & INFO_EXIT))
		status = info.exit_status;
	if (status < 0)
		return -1;
	return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}
