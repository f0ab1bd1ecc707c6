/* @files: opening and closing descriptors, and moving data through them. */
#include <sys/types.h>

#include "preload/wrap.h"

/* clang-format off */

#define FD (int, fd, NUMBER)
#define DIRFD (int, dirfd, NUMBER)
#define PATHNAME (const char *, pathname, TEXT)
#define OPEN_FLAGS (int, flags, FLAGS), (mode_t, mode, OPEN_MODE)
#define FORTIFIED_FLAGS (int, flags, FLAGS_NO_MODE)

BLOCKING(FILES, open, open, (int, STATUS), PATHNAME, OPEN_FLAGS)
BLOCKING(FILES, open, open64, (int, STATUS), PATHNAME, OPEN_FLAGS)
BLOCKING(FILES, open, __open_2, (int, STATUS), PATHNAME, FORTIFIED_FLAGS)
BLOCKING(FILES, open, __open64_2, (int, STATUS), PATHNAME, FORTIFIED_FLAGS)
BLOCKING(FILES, openat, openat, (int, STATUS), DIRFD, PATHNAME, OPEN_FLAGS)
BLOCKING(FILES, openat, openat64, (int, STATUS), DIRFD, PATHNAME, OPEN_FLAGS)
BLOCKING(FILES, openat, __openat_2, (int, STATUS), DIRFD, PATHNAME, FORTIFIED_FLAGS)
BLOCKING(FILES, openat, __openat64_2, (int, STATUS), DIRFD, PATHNAME, FORTIFIED_FLAGS)
BLOCKING(FILES, creat, creat, (int, STATUS), PATHNAME, (mode_t, mode, MODE))
BLOCKING(FILES, creat, creat64, (int, STATUS), PATHNAME, (mode_t, mode, MODE))
BLOCKING(FILES, close, close, (int, STATUS), FD)

#define BUFFER (const void *, buf, SKIP), (size_t, count, NUMBER)
#define OFFSET (off_t, offset, NUMBER)
#define BUFFER_SIZE (size_t, buffer_size, SKIP)

BLOCKING(FILES, read, read, (ssize_t, STATUS), FD, BUFFER)
BLOCKING(FILES, read, __read_chk, (ssize_t, STATUS), FD, BUFFER, BUFFER_SIZE)
BLOCKING(FILES, write, write, (ssize_t, STATUS), FD, BUFFER)
BLOCKING(FILES, pread, pread, (ssize_t, STATUS), FD, BUFFER, OFFSET)
BLOCKING(FILES, pread, pread64, (ssize_t, STATUS), FD, BUFFER, OFFSET)
BLOCKING(FILES, pread, __pread_chk, (ssize_t, STATUS), FD, BUFFER, OFFSET, BUFFER_SIZE)
BLOCKING(FILES, pread, __pread64_chk, (ssize_t, STATUS), FD, BUFFER, OFFSET, BUFFER_SIZE)
BLOCKING(FILES, pwrite, pwrite, (ssize_t, STATUS), FD, BUFFER, OFFSET)
BLOCKING(FILES, pwrite, pwrite64, (ssize_t, STATUS), FD, BUFFER, OFFSET)

/* clang-format on */
