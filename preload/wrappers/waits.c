/* @wait: waiting for descriptors, time and signals. */
#include <sys/epoll.h>

#include "preload/event/wrap.h"

/* clang-format off */

#define IN_TIMEVAL(type, name) INT(#name "_ns", int64_t, safe_read_timeval_ns(name))
#define OUT_TIMEVAL OUT_SKIP
#define IN_EPOLL_EVENT(type, name) HEX("events", uint32_t, safe_can_read(name, sizeof(*(name))) ? (name)->events : 0)
#define OUT_EPOLL_EVENT OUT_SKIP

#define POLL_SET (void *, fds, SKIP), (unsigned long, nfds, NUMBER)
#define SELECT_SETS (int, nfds, NUMBER), (void *, readfds, SKIP), (void *, writefds, SKIP), (void *, exceptfds, SKIP)
#define EPOLL_SET (int, epfd, NUMBER), (void *, events, SKIP), (int, maxevents, NUMBER)
#define MILLISECONDS (int, timeout, NUMBER)
#define TIMEOUT (const struct timespec *, timeout, TIMESPEC)
#define SIGMASK (const void *, sigmask, SKIP)

BLOCKING(WAIT, poll, poll, (int, STATUS), POLL_SET, MILLISECONDS)
BLOCKING(WAIT, poll, __poll_chk, (int, STATUS), POLL_SET, MILLISECONDS, FORTIFIED_SIZE)
BLOCKING(WAIT, ppoll, ppoll, (int, STATUS), POLL_SET, TIMEOUT, SIGMASK)
BLOCKING(WAIT, ppoll, __ppoll_chk, (int, STATUS), POLL_SET, TIMEOUT, SIGMASK, FORTIFIED_SIZE)
BLOCKING(WAIT, select, select, (int, STATUS), SELECT_SETS, (struct timeval *, timeout, TIMEVAL))
BLOCKING(WAIT, pselect, pselect, (int, STATUS), SELECT_SETS, TIMEOUT, SIGMASK)
CALL(WAIT, epoll_create, epoll_create, (int, NEW_FD), (int, size, NUMBER))
CALL(WAIT, epoll_create1, epoll_create1, (int, NEW_FD), INT_FLAGS)
CALL(WAIT, epoll_ctl, epoll_ctl, (int, STATUS), (int, epfd, NUMBER), (int, op, NUMBER), (int, fd, NUMBER), (struct epoll_event *, event, EPOLL_EVENT))
BLOCKING(WAIT, epoll_wait, epoll_wait, (int, STATUS), EPOLL_SET, MILLISECONDS)
BLOCKING(WAIT, epoll_pwait, epoll_pwait, (int, STATUS), EPOLL_SET, MILLISECONDS, SIGMASK)
BLOCKING(WAIT, epoll_pwait2, epoll_pwait2, (int, STATUS), EPOLL_SET, TIMEOUT, SIGMASK)

#define REMAINDER (struct timespec *, rem, SKIP)

BLOCKING(WAIT, sleep, sleep, (unsigned int, NUMBER), (unsigned int, seconds, NUMBER))
BLOCKING(WAIT, usleep, usleep, (int, STATUS), (unsigned int, usec, NUMBER))
BLOCKING(WAIT, nanosleep, nanosleep, (int, STATUS), (const struct timespec *, req, TIMESPEC), REMAINDER)
BLOCKING(WAIT, clock_nanosleep, clock_nanosleep, (int, ERROR_NUMBER), (int, clockid, NUMBER), INT_FLAGS, (const struct timespec *, request, TIMESPEC), REMAINDER)
BLOCKING(WAIT, thrd_sleep, thrd_sleep, (int, NUMBER), (const struct timespec *, duration, TIMESPEC), REMAINDER)
BLOCKING(WAIT, sched_yield, sched_yield, (int, STATUS), NO_PARAMETERS)

#define SIGNAL_SET (const void *, set, SKIP)
#define IN_TAKEN_SIGNAL IN_SKIP
#define OUT_TAKEN_SIGNAL(type, name) INT(#name, int, ret == 0 ? *(name) : 0)

BLOCKING(WAIT, pause, pause, (int, STATUS), NO_PARAMETERS)
BLOCKING(WAIT, sigsuspend, sigsuspend, (int, STATUS), SIGMASK)
BLOCKING(WAIT, sigwait, sigwait, (int, ERROR_NUMBER), SIGNAL_SET, (int *, sig, TAKEN_SIGNAL))
BLOCKING(WAIT, sigwaitinfo, sigwaitinfo, (int, STATUS), SIGNAL_SET, (void *, info, SKIP))
BLOCKING(WAIT, sigtimedwait, sigtimedwait, (int, STATUS), SIGNAL_SET, (void *, info, SKIP), TIMEOUT)

/* clang-format on */
