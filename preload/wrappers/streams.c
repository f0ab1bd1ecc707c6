/* @files: opening and closing stdio and directory streams. Each event gives the descriptor too. */
#include <dirent.h>

#include "preload/event/wrap.h"

/* clang-format off */

#define ACCESS_MODE (const char *, mode, TEXT)

BLOCKING(FILES, fopen, fopen, (FILE *, STREAM), PATHNAME, ACCESS_MODE)
BLOCKING(FILES, fopen, fopen64, (FILE *, STREAM), PATHNAME, ACCESS_MODE)
BLOCKING(FILES, freopen, freopen, (FILE *, STREAM), PATHNAME, ACCESS_MODE, (FILE *, stream, STREAM))
BLOCKING(FILES, freopen, freopen64, (FILE *, STREAM), PATHNAME, ACCESS_MODE, (FILE *, stream, STREAM))
BLOCKING(FILES, tmpfile, tmpfile, (FILE *, STREAM), NO_PARAMETERS)
BLOCKING(FILES, tmpfile, tmpfile64, (FILE *, STREAM), NO_PARAMETERS)
CALL(FILES, fdopen, fdopen, (FILE *, POINTER), FD, ACCESS_MODE)
BLOCKING(FILES, fclose, fclose, (int, STATUS), (FILE *, stream, STREAM))

#define FD_OF_DIRECTORY(directory) ((directory) ? dirfd(directory) : -1)
#define RESULT_DIRECTORY(type) RESULT_POINTER(type) INT("fd", int, FD_OF_DIRECTORY(ret))
#define IN_DIRECTORY(type, name) POINTER(#name, name) INT("fd", int, FD_OF_DIRECTORY(name))
#define OUT_DIRECTORY OUT_SKIP
/* NULL at the end, which only the caller can tell from an error, by having cleared errno. */
#define RESULT_ENTRY(type) STRING("d_name", ret ? ret->d_name : NULL)

BLOCKING(FILES, opendir, opendir, (DIR *, DIRECTORY), (const char *, name, TEXT))
CALL(FILES, fdopendir, fdopendir, (DIR *, POINTER), FD)
CALL(FILES, readdir, readdir, (struct dirent *, ENTRY), (DIR *, dirp, DIRECTORY))
CALL(FILES, readdir, readdir64, (struct dirent64 *, ENTRY), (DIR *, dirp, DIRECTORY))
BLOCKING(FILES, closedir, closedir, (int, STATUS), (DIR *, dirp, DIRECTORY))

/* clang-format on */
