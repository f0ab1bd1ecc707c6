/* Every call of @wait. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <threads.h>

#include "expect.h"

/* clang-format off */

#define ONE " ret=1 errno=0"

static const struct timespec brief = { 0, 7 };
static volatile nfds_t one = 1;

static void descriptors(void)
{
	struct pollfd writable = { 4, POLLOUT, 0 };
	struct epoll_event event = { EPOLLOUT, { 0 } };
	struct timeval microseconds = { 0, 3 };
	int pair[2];

	CHECK(pipe(pair) == 0);
	SEE(poll(&writable, one, -1), "poll(nfds=1 timeout=-1)" ONE);
	SEE(ppoll(&writable, one, &brief, NULL), "ppoll(nfds=1 timeout_ns=7)" ONE);
	SEE(select(0, NULL, NULL, NULL, &microseconds), "select(nfds=0 timeout_ns=3000)" OK);
	SEE(pselect(0, NULL, NULL, NULL, &brief, NULL), "pselect(nfds=0 timeout_ns=7)" OK);
	SEE(epoll_create(9), "epoll_create size=9 ret=5 errno=0");
	SEE(epoll_create1(1), "epoll_create1 flags=0x1 ret=-1 errno=22");
	SEE(epoll_ctl(5, 1, 4, BAD), "epoll_ctl epfd=5 op=1 fd=4 events=0x0 ret=-1 errno=14");
	SEE(epoll_ctl(5, 1, 4, &event), "epoll_ctl epfd=5 op=1 fd=4 events=0x4" OK);
	SEE(epoll_wait(5, &event, 1, 8), "epoll_wait(epfd=5 maxevents=1 timeout=8)" ONE);
	SEE(epoll_pwait(5, &event, 1, -1, NULL), "epoll_pwait(epfd=5 maxevents=1 timeout=-1)" ONE);
#if __GLIBC_PREREQ(2, 35)
	SEE(epoll_pwait2(5, &event, 1, NULL, NULL), "epoll_pwait2(epfd=5 maxevents=1 timeout_ns=-1) ret=%ld errno=*", ret);
#endif
}

static void sleeps(void)
{
	SEE(sleep(0), "sleep(seconds=0) ret=0");
	SEE(usleep(2), "usleep(usec=2)" OK);
	SEE(nanosleep(&brief, NULL), "nanosleep(req_ns=7)" OK);
	SEE(nanosleep(BAD, NULL), "nanosleep(req_ns=-1) ret=-1 errno=14");
	SEE(clock_nanosleep(1, 1, &brief, NULL), "clock_nanosleep(clockid=1 flags=0x1 request_ns=7)" OK);
	SEE(thrd_sleep(&brief, NULL), "thrd_sleep(duration_ns=7) ret=0");
	SEE(sched_yield(), "sched_yield()" OK);
}

static void ignore(int number)
{
	(void)number;
}

static void signals(void)
{
	struct itimerval often = { { 0, 1000 }, { 0, 1000 } };
	sigset_t set, none;
	int taken;

	sigemptyset(&none);
	sigemptyset(&set);
	sigaddset(&set, SIGALRM);
	signal(SIGALRM, ignore);
	setitimer(ITIMER_REAL, &often, NULL);
	SEE(pause(), "pause() ret=-1 errno=4");
	sigprocmask(SIG_BLOCK, &set, NULL);
	SEE(sigsuspend(&none), "sigsuspend() ret=-1 errno=4");
	SEE(sigwait(&set, &taken), "sigwait()" OK " sig=14");
	SEE(sigwaitinfo(&set, NULL), "sigwaitinfo() ret=14 errno=0");
	SEE(sigtimedwait(&none, NULL, &brief), "sigtimedwait(timeout_ns=7) ret=-1 errno=11");
}

int main(void)
{
	close_inherited();
	descriptors();
	sleeps();
	signals();
	return 0;
}
