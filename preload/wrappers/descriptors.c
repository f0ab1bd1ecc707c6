/* @files: making, copying and closing descriptors. */
#include <limits.h>
#include <linux/close_range.h>
#include <sys/types.h>

#include "preload/event/wrap.h"

static unsigned int begin_close_range(unsigned int first, unsigned int last, int flags)
{
	if (!(flags & CLOSE_RANGE_CLOEXEC))
		fd_forget_range(first, last);
	return first;
}

/* clang-format off */

#define OPEN_FLAGS INT_FLAGS, (mode_t, mode, OPEN_MODE)
#define FORTIFIED_FLAGS (int, flags, FLAGS_NO_MODE)

BLOCKING(FILES, open, open, (int, NEW_FD), PATHNAME, OPEN_FLAGS)
BLOCKING(FILES, open, open64, (int, NEW_FD), PATHNAME, OPEN_FLAGS)
BLOCKING(FILES, open, __open_2, (int, NEW_FD), PATHNAME, FORTIFIED_FLAGS)
BLOCKING(FILES, open, __open64_2, (int, NEW_FD), PATHNAME, FORTIFIED_FLAGS)
BLOCKING(FILES, openat, openat, (int, NEW_FD), DIRFD, PATHNAME, OPEN_FLAGS)
BLOCKING(FILES, openat, openat64, (int, NEW_FD), DIRFD, PATHNAME, OPEN_FLAGS)
BLOCKING(FILES, openat, __openat_2, (int, NEW_FD), DIRFD, PATHNAME, FORTIFIED_FLAGS)
BLOCKING(FILES, openat, __openat64_2, (int, NEW_FD), DIRFD, PATHNAME, FORTIFIED_FLAGS)
BLOCKING(FILES, creat, creat, (int, NEW_FD), PATHNAME, (mode_t, mode, MODE))
BLOCKING(FILES, creat, creat64, (int, NEW_FD), PATHNAME, (mode_t, mode, MODE))

#define TEMPLATE (char *, template, TEMPLATE_TEXT)
#define SUFFIX_LENGTH (int, suffixlen, NUMBER)
#define IN_TEMPLATE_TEXT IN_PATH_TEXT
#define OUT_TEMPLATE_TEXT(type, name) STRING("pathname", name)

BLOCKING(FILES, mkstemp, mkstemp, (int, NEW_FD), TEMPLATE)
BLOCKING(FILES, mkstemp, mkstemp64, (int, NEW_FD), TEMPLATE)
BLOCKING(FILES, mkostemp, mkostemp, (int, NEW_FD), TEMPLATE, INT_FLAGS)
BLOCKING(FILES, mkostemp, mkostemp64, (int, NEW_FD), TEMPLATE, INT_FLAGS)
BLOCKING(FILES, mkstemps, mkstemps, (int, NEW_FD), TEMPLATE, SUFFIX_LENGTH)
BLOCKING(FILES, mkstemps, mkstemps64, (int, NEW_FD), TEMPLATE, SUFFIX_LENGTH)
BLOCKING(FILES, mkostemps, mkostemps, (int, NEW_FD), TEMPLATE, SUFFIX_LENGTH, INT_FLAGS)
BLOCKING(FILES, mkostemps, mkostemps64, (int, NEW_FD), TEMPLATE, SUFFIX_LENGTH, INT_FLAGS)
BLOCKING(FILES, mkdtemp, mkdtemp, (char *, POINTER), TEMPLATE)

#define IN_NEW_FD IN_SKIP
#define OUT_NEW_FD(type, name) INT(#name, int, ret == 0 ? fd_opened(*(name)) : -1)
#define OLD_AND_NEW_FD (int, oldfd, DESCRIPTOR), (int, newfd, NUMBER)

CALL(FILES, dup, dup, (int, NEW_FD), (int, oldfd, DESCRIPTOR))
CALL(FILES, dup2, dup2, (int, NEW_FD), OLD_AND_NEW_FD)
CALL(FILES, dup3, dup3, (int, NEW_FD), OLD_AND_NEW_FD, INT_FLAGS)
CALL(FILES, pipe, pipe, (int, STATUS), (int *, pipefd, FD_PAIR))
CALL(FILES, pipe2, pipe2, (int, STATUS), (int *, pipefd, FD_PAIR), INT_FLAGS)
CALL(FILES, eventfd, eventfd, (int, NEW_FD), (unsigned int, initval, NUMBER), INT_FLAGS)
CALL(FILES, memfd_create, memfd_create, (int, NEW_FD), (const char *, name, TEXT), INT_FLAGS)
CALL(FILES, signalfd, signalfd, (int, NEW_FD), FD, (const void *, mask, SKIP), INT_FLAGS)
CALL(FILES, timerfd_create, timerfd_create, (int, NEW_FD), (int, clockid, NUMBER), INT_FLAGS)
CALL(FILES, inotify_init, inotify_init, (int, NEW_FD), NO_PARAMETERS)
CALL(FILES, inotify_init1, inotify_init1, (int, NEW_FD), INT_FLAGS)
CALL(FILES, openpty, openpty, (int, STATUS), (int *, amaster, NEW_FD), (int *, aslave, NEW_FD), (char *, name, SKIP),
     (const void *, termp, SKIP), (const void *, winp, SKIP))
BLOCKING(FILES, shm_open, shm_open, (int, NEW_FD), (const char *, name, TEXT), (int, oflag, FLAGS), (mode_t, mode, MODE))

#define IN_CLOSING(type, name) INT(#name, type, fd_forget(fd_used(name)))
#define OUT_CLOSING OUT_SKIP
#define IN_CLOSING_TO_LAST(type, name) INT(#name, type, begin_close_range(name, last, flags))
#define OUT_CLOSING_TO_LAST OUT_SKIP
#define IN_CLOSING_TO_END(type, name) INT(#name, type, (fd_forget_range((name) < 0 ? 0 : (name), UINT_MAX), name))

BLOCKING(FILES, close, close, (int, STATUS), (int, fd, CLOSING))
BLOCKING(FILES, close_range, close_range, (int, STATUS), (unsigned int, first, CLOSING_TO_LAST), (unsigned int, last, NUMBER), INT_FLAGS)
BEFORE_CALL(FILES, closefrom, closefrom, (int, lowfd, CLOSING_TO_END))

/* fcntl()'s optional argument: an int for some commands, a pointer or undefined for the others. */
#define IN_FCNTL_ARGUMENT(type, name) HEX(#name, int, \
	cmd == F_DUPFD || cmd == F_DUPFD_CLOEXEC || cmd == F_SETFD || cmd == F_SETFL || \
	cmd == F_SETOWN || cmd == F_SETPIPE_SZ || cmd == F_ADD_SEALS ? (name) : 0)
#define OUT_FCNTL_ARGUMENT OUT_SKIP
#define RESULT_FCNTL(type) INT("ret", type, cmd == F_DUPFD || cmd == F_DUPFD_CLOEXEC ? fd_opened(ret) : ret) ERRNO_IF(ret == -1)

BLOCKING(FILES, fcntl, fcntl, (int, FCNTL), FD, (int, cmd, NUMBER), (long, arg, FCNTL_ARGUMENT))
BLOCKING(FILES, fcntl, fcntl64, (int, FCNTL), FD, (int, cmd, NUMBER), (long, arg, FCNTL_ARGUMENT))
BLOCKING(FILES, ioctl, ioctl, (int, STATUS), FD, (unsigned long, request, FLAGS), (void *, argp, SKIP))
BLOCKING(FILES, flock, flock, (int, STATUS), FD, (int, operation, FLAGS))
BLOCKING(FILES, lockf, lockf, (int, STATUS), FD, (int, cmd, NUMBER), (off_t, len, NUMBER))
BLOCKING(FILES, lockf, lockf64, (int, STATUS), FD, (int, cmd, NUMBER), (off_t, len, NUMBER))

/* clang-format on */
