#include "tools/ctl/cli/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "tools/common/alloc.h"

static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
static sigset_t deferred;

static bool is_ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void interrupt_defer(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (!is_ignored(signals[i]))
			sigaddset(&deferred, signals[i]);
	}
	sigprocmask(SIG_BLOCK, &deferred, NULL);
}

bool interrupt_is_pending(void)
{
	sigset_t pending;

	sigpending(&pending);
	/* A blocked signal becomes pending even if it is ignored, as this one is under nohup. */
	if (is_ignored(SIGHUP))
		sigdelset(&pending, SIGHUP);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (sigismember(&pending, signals[i]))
			return true;
	}
	return false;
}

bool interrupt_take(void)
{
	sigset_t wanted;

	if (!interrupt_is_pending())
		return false;
	sigemptyset(&wanted);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&wanted, signals[i]);
	while (sigtimedwait(&wanted, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	return true;
}

bool interrupt_await_input(int fd)
{
	struct pollfd sources[] = { { fd, .events = POLLIN },
				    { signalfd(-1, &deferred, SFD_CLOEXEC), .events = POLLIN } };

	TEMP_FAILURE_RETRY(poll(sources, ARRAY_SIZE(sources), -1));
	if (sources[1].fd >= 0)
		close(sources[1].fd);
	return !interrupt_is_pending();
}

void interrupt_deliver(void)
{
	sigprocmask(SIG_UNBLOCK, &deferred, NULL);
}
