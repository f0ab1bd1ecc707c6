/* @files: moving data through descriptors, and syncing it to storage. */
#include <sys/types.h>

#include "preload/event/wrap.h"

/* clang-format off */

#define BUFFER (const void *, buf, SKIP), (size_t, count, NUMBER)
#define VECTOR (const void *, iov, SKIP), (int, iovcnt, NUMBER)
#define BUFFER_DATA DATA_BUFFER(buf, count, ret)
#define VECTOR_DATA DATA_VECTOR(iov, iovcnt, ret)
#define OFFSET (off_t, offset, NUMBER)

TRANSFER(BUFFER_DATA, FILES, read, read, (ssize_t, STATUS), FD, BUFFER)
TRANSFER(BUFFER_DATA, FILES, read, __read_chk, (ssize_t, STATUS), FD, BUFFER, FORTIFIED_SIZE)
TRANSFER(BUFFER_DATA, FILES, write, write, (ssize_t, STATUS), FD, BUFFER)
TRANSFER(BUFFER_DATA, FILES, pread, pread, (ssize_t, STATUS), FD, BUFFER, OFFSET)
TRANSFER(BUFFER_DATA, FILES, pread, pread64, (ssize_t, STATUS), FD, BUFFER, OFFSET)
TRANSFER(BUFFER_DATA, FILES, pread, __pread_chk, (ssize_t, STATUS), FD, BUFFER, OFFSET, FORTIFIED_SIZE)
TRANSFER(BUFFER_DATA, FILES, pread, __pread64_chk, (ssize_t, STATUS), FD, BUFFER, OFFSET, FORTIFIED_SIZE)
TRANSFER(BUFFER_DATA, FILES, pwrite, pwrite, (ssize_t, STATUS), FD, BUFFER, OFFSET)
TRANSFER(BUFFER_DATA, FILES, pwrite, pwrite64, (ssize_t, STATUS), FD, BUFFER, OFFSET)
TRANSFER(VECTOR_DATA, FILES, readv, readv, (ssize_t, STATUS), FD, VECTOR)
TRANSFER(VECTOR_DATA, FILES, writev, writev, (ssize_t, STATUS), FD, VECTOR)
TRANSFER(VECTOR_DATA, FILES, preadv, preadv, (ssize_t, STATUS), FD, VECTOR, OFFSET)
TRANSFER(VECTOR_DATA, FILES, preadv, preadv64, (ssize_t, STATUS), FD, VECTOR, OFFSET)
TRANSFER(VECTOR_DATA, FILES, pwritev, pwritev, (ssize_t, STATUS), FD, VECTOR, OFFSET)
TRANSFER(VECTOR_DATA, FILES, pwritev, pwritev64, (ssize_t, STATUS), FD, VECTOR, OFFSET)
TRANSFER(VECTOR_DATA, FILES, preadv2, preadv2, (ssize_t, STATUS), FD, VECTOR, OFFSET, INT_FLAGS)
TRANSFER(VECTOR_DATA, FILES, preadv2, preadv64v2, (ssize_t, STATUS), FD, VECTOR, OFFSET, INT_FLAGS)
TRANSFER(VECTOR_DATA, FILES, pwritev2, pwritev2, (ssize_t, STATUS), FD, VECTOR, OFFSET, INT_FLAGS)
TRANSFER(VECTOR_DATA, FILES, pwritev2, pwritev64v2, (ssize_t, STATUS), FD, VECTOR, OFFSET, INT_FLAGS)
BLOCKING(FILES, eventfd_read, eventfd_read, (int, STATUS), FD, (void *, value, SKIP))
BLOCKING(FILES, eventfd_write, eventfd_write, (int, STATUS), FD, (uint64_t, value, NUMBER))

#define SENDFILE_PARAMETERS (int, out_fd, DESCRIPTOR), (int, in_fd, DESCRIPTOR), (off_t *, offset, SKIP), (size_t, count, NUMBER)
#define BETWEEN_FDS (int, fd_in, DESCRIPTOR), (off_t *, off_in, SKIP), (int, fd_out, DESCRIPTOR), (off_t *, off_out, SKIP)

BLOCKING(FILES, sendfile, sendfile, (ssize_t, STATUS), SENDFILE_PARAMETERS)
BLOCKING(FILES, sendfile, sendfile64, (ssize_t, STATUS), SENDFILE_PARAMETERS)
BLOCKING(FILES, splice, splice, (ssize_t, STATUS), BETWEEN_FDS, (size_t, len, NUMBER), INT_FLAGS)
BLOCKING(FILES, copy_file_range, copy_file_range, (ssize_t, STATUS), BETWEEN_FDS, (size_t, len, NUMBER), INT_FLAGS)
BLOCKING(FILES, tee, tee, (ssize_t, STATUS), (int, fd_in, DESCRIPTOR), (int, fd_out, DESCRIPTOR), (size_t, len, NUMBER), INT_FLAGS)

/* Its direction depends on which end of the pipe it is given. */
#define RESULT_SPLICED(type) RESULT_STATUS(type) BOOL("from_pipe", ret >= 0 && fd_is_read_only(fd))

TRANSFER(DATA_VECTOR(iov, nr_segs, ret), FILES, vmsplice, vmsplice, (ssize_t, SPLICED), FD, (const void *, iov, SKIP), (size_t, nr_segs, NUMBER), INT_FLAGS)

CALL(FILES, lseek, lseek, (off_t, STATUS), FD, OFFSET, (int, whence, NUMBER))
CALL(FILES, lseek, lseek64, (off_t, STATUS), FD, OFFSET, (int, whence, NUMBER))

#define RANGE OFFSET, (off_t, len, NUMBER)

BLOCKING(FILES, fsync, fsync, (int, STATUS), FD)
BLOCKING(FILES, fdatasync, fdatasync, (int, STATUS), FD)
BLOCKING(FILES, syncfs, syncfs, (int, STATUS), FD)
BLOCKING(FILES, sync_file_range, sync_file_range, (int, STATUS), FD, OFFSET, (off_t, nbytes, NUMBER), INT_FLAGS)
BLOCKING(FILES, msync, msync, (int, STATUS), (void *, addr, ADDRESS), (size_t, length, NUMBER), INT_FLAGS)
BLOCKING(FILES, truncate, truncate, (int, STATUS), (const char *, path, PATH_TEXT), (off_t, length, NUMBER))
BLOCKING(FILES, truncate, truncate64, (int, STATUS), (const char *, path, PATH_TEXT), (off_t, length, NUMBER))
BLOCKING(FILES, ftruncate, ftruncate, (int, STATUS), FD, (off_t, length, NUMBER))
BLOCKING(FILES, ftruncate, ftruncate64, (int, STATUS), FD, (off_t, length, NUMBER))
BLOCKING(FILES, fallocate, fallocate, (int, STATUS), FD, (int, mode, FLAGS), RANGE)
BLOCKING(FILES, fallocate, fallocate64, (int, STATUS), FD, (int, mode, FLAGS), RANGE)
BLOCKING(FILES, posix_fallocate, posix_fallocate, (int, ERROR_NUMBER), FD, RANGE)
BLOCKING(FILES, posix_fallocate, posix_fallocate64, (int, ERROR_NUMBER), FD, RANGE)
BLOCKING(FILES, posix_fadvise, posix_fadvise, (int, ERROR_NUMBER), FD, RANGE, (int, advice, NUMBER))
BLOCKING(FILES, posix_fadvise, posix_fadvise64, (int, ERROR_NUMBER), FD, RANGE, (int, advice, NUMBER))

DEFINE_SPAN(sync, sync, FILES, (), ())

TRACED(void, sync, SPAN_MAY_BE_ON(sync), NO_PARAMETERS)
{
	RECORD_BEGIN(sync_begin);
	REAL(sync)();
	RECORD_END(sync_end);
}

/* clang-format on */
