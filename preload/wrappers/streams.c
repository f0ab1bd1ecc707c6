/* @files: opening and closing stdio and directory streams. Each event gives the descriptor too. */
#include <dirent.h>

#include "preload/event/wrap.h"

static void restore_if_unset(const int *saved_errno)
{
	if (!errno)
		errno = *saved_errno;
}

/* clang-format off */

#define ACCESS_MODE (const char *, mode, TEXT)

BLOCKING(FILES, fopen, fopen, (FILE *, STREAM), PATHNAME, ACCESS_MODE)
BLOCKING(FILES, fopen, fopen64, (FILE *, STREAM), PATHNAME, ACCESS_MODE)
BLOCKING(FILES, tmpfile, tmpfile, (FILE *, STREAM), NO_PARAMETERS)
BLOCKING(FILES, tmpfile, tmpfile64, (FILE *, STREAM), NO_PARAMETERS)
CALL(FILES, fdopen, fdopen, (FILE *, POINTER), FD, ACCESS_MODE)

/* fclose() may still write, so its descriptor is forgotten only afterwards. */
#define SAVE_FD int fd = FD_OF_STREAM(stream);
#define RESULT_CLOSED(type) INT("ret", type, (fd_forget(fd), ret)) ERRNO_IF(ret == -1)

BLOCKING_WITH_SETUP(SAVE_FD, FILES, fclose, fclose, (int, CLOSED), (FILE *, stream, STREAM))

/* freopen() closes the old descriptor even if it fails. */
#define RESULT_REOPENED(type) RESULT_POINTER(type) INT("fd", int, (fd_forget(fd), fd_opened(FD_OF_STREAM(ret))))

BLOCKING_WITH_SETUP(SAVE_FD, FILES, freopen, freopen, (FILE *, REOPENED), PATHNAME, ACCESS_MODE, (FILE *, stream, STREAM))
BLOCKING_WITH_SETUP(SAVE_FD, FILES, freopen, freopen64, (FILE *, REOPENED), PATHNAME, ACCESS_MODE, (FILE *, stream, STREAM))

#define FD_OF_DIRECTORY(directory) ((directory) ? dirfd(directory) : -1)
#define RESULT_DIRECTORY(type) RESULT_POINTER(type) INT("fd", int, fd_opened(FD_OF_DIRECTORY(ret)))
#define IN_DIRECTORY(type, name) POINTER(#name, name) INT("fd", int, fd_used(FD_OF_DIRECTORY(name)))
#define OUT_DIRECTORY OUT_SKIP
#define IN_CLOSING_DIRECTORY(type, name) POINTER(#name, name) INT("fd", int, fd_forget(fd_used(FD_OF_DIRECTORY(name))))
#define OUT_CLOSING_DIRECTORY OUT_SKIP

/* readdir() returns NULL both at the end and for an error, which only a change of errno shows. */
#define CLEAR_ERRNO __attribute__((cleanup(restore_if_unset), unused)) int saved_errno = errno; errno = 0;
#define RESULT_ENTRY(type) STRING("d_name", ret ? ret->d_name : NULL) ERRNO_IF(!ret)

BLOCKING(FILES, opendir, opendir, (DIR *, DIRECTORY), (const char *, name, PATH_TEXT))
CALL(FILES, fdopendir, fdopendir, (DIR *, POINTER), FD)
CALL_WITH_SETUP(CLEAR_ERRNO, FILES, readdir, readdir, (struct dirent *, ENTRY), (DIR *, dirp, DIRECTORY))
CALL_WITH_SETUP(CLEAR_ERRNO, FILES, readdir, readdir64, (struct dirent64 *, ENTRY), (DIR *, dirp, DIRECTORY))
BLOCKING(FILES, closedir, closedir, (int, STATUS), (DIR *, dirp, CLOSING_DIRECTORY))

/* clang-format on */
