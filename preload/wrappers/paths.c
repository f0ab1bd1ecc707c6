/* @files: asking about files, and changing their names and attributes. */
#include <sys/stat.h>

#include "preload/event/wrap.h"

/* clang-format off */

#define STATBUF (struct stat *, statbuf, STAT)
#define IN_STAT IN_SKIP
#define OUT_STAT(type, name) \
	OCTAL("st_mode", mode_t, ret == 0 ? (name)->st_mode : 0) INT("st_size", off_t, ret == 0 ? (name)->st_size : 0)
#define IN_STATX IN_SKIP
#define OUT_STATX(type, name) \
	OCTAL("stx_mode", mode_t, ret == 0 ? (name)->stx_mode : 0) INT("stx_size", uint64_t, ret == 0 ? (name)->stx_size : 0)

/* Programs linked before glibc 2.33 call the __x forms. */
#define ABI (int, version, SKIP)

BLOCKING(FILES, stat, stat, (int, STATUS), PATHNAME, STATBUF)
BLOCKING(FILES, stat, stat64, (int, STATUS), PATHNAME, STATBUF)
BLOCKING(FILES, stat, __xstat, (int, STATUS), ABI, PATHNAME, STATBUF)
BLOCKING(FILES, stat, __xstat64, (int, STATUS), ABI, PATHNAME, STATBUF)
BLOCKING(FILES, lstat, lstat, (int, STATUS), PATHNAME, STATBUF)
BLOCKING(FILES, lstat, lstat64, (int, STATUS), PATHNAME, STATBUF)
BLOCKING(FILES, lstat, __lxstat, (int, STATUS), ABI, PATHNAME, STATBUF)
BLOCKING(FILES, lstat, __lxstat64, (int, STATUS), ABI, PATHNAME, STATBUF)
BLOCKING(FILES, fstat, fstat, (int, STATUS), FD, STATBUF)
BLOCKING(FILES, fstat, fstat64, (int, STATUS), FD, STATBUF)
BLOCKING(FILES, fstat, __fxstat, (int, STATUS), ABI, FD, STATBUF)
BLOCKING(FILES, fstat, __fxstat64, (int, STATUS), ABI, FD, STATBUF)
BLOCKING(FILES, fstatat, fstatat, (int, STATUS), DIRFD, PATHNAME, STATBUF, INT_FLAGS)
BLOCKING(FILES, fstatat, fstatat64, (int, STATUS), DIRFD, PATHNAME, STATBUF, INT_FLAGS)
BLOCKING(FILES, fstatat, __fxstatat, (int, STATUS), ABI, DIRFD, PATHNAME, STATBUF, INT_FLAGS)
BLOCKING(FILES, fstatat, __fxstatat64, (int, STATUS), ABI, DIRFD, PATHNAME, STATBUF, INT_FLAGS)
BLOCKING(FILES, statx, statx, (int, STATUS), DIRFD, PATHNAME, INT_FLAGS, (unsigned int, mask, FLAGS), (struct statx *, statxbuf, STATX))

#define PATH (const char *, path, PATH_TEXT)
#define ANSWER (void *, buf, SKIP)

BLOCKING(FILES, statfs, statfs, (int, STATUS), PATH, ANSWER)
BLOCKING(FILES, statfs, statfs64, (int, STATUS), PATH, ANSWER)
BLOCKING(FILES, fstatfs, fstatfs, (int, STATUS), FD, ANSWER)
BLOCKING(FILES, fstatfs, fstatfs64, (int, STATUS), FD, ANSWER)
BLOCKING(FILES, statvfs, statvfs, (int, STATUS), PATH, ANSWER)
BLOCKING(FILES, statvfs, statvfs64, (int, STATUS), PATH, ANSWER)
BLOCKING(FILES, fstatvfs, fstatvfs, (int, STATUS), FD, ANSWER)
BLOCKING(FILES, fstatvfs, fstatvfs64, (int, STATUS), FD, ANSWER)

BLOCKING(FILES, access, access, (int, STATUS), PATHNAME, (int, mode, FLAGS))
BLOCKING(FILES, euidaccess, euidaccess, (int, STATUS), PATHNAME, (int, mode, FLAGS))
BLOCKING(FILES, euidaccess, eaccess, (int, STATUS), PATHNAME, (int, mode, FLAGS))
BLOCKING(FILES, faccessat, faccessat, (int, STATUS), DIRFD, PATHNAME, (int, mode, FLAGS), INT_FLAGS)

#define LINK_BUFFER (char *, buf, LINK_TEXT), (size_t, bufsiz, SKIP)
#define IN_LINK_TEXT IN_SKIP
#define OUT_LINK_TEXT(type, name) , (#name, LTTCTF_TYPE_STRING, ((uintptr_t)(ret > 0 ? name : NULL), ret > 0 ? ret : 0))
#define RESULT_RESOLVED_PATH(type) STRING("ret", ret) ERRNO_IF(!ret)
#define RESOLVED (char *, resolved_path, SKIP)

BLOCKING(FILES, readlink, readlink, (ssize_t, STATUS), PATHNAME, LINK_BUFFER)
BLOCKING(FILES, readlink, __readlink_chk, (ssize_t, STATUS), PATHNAME, LINK_BUFFER, FORTIFIED_SIZE)
BLOCKING(FILES, readlinkat, readlinkat, (ssize_t, STATUS), DIRFD, PATHNAME, LINK_BUFFER)
BLOCKING(FILES, readlinkat, __readlinkat_chk, (ssize_t, STATUS), DIRFD, PATHNAME, LINK_BUFFER, FORTIFIED_SIZE)
BLOCKING(FILES, realpath, realpath, (char *, RESOLVED_PATH), PATH, RESOLVED)
BLOCKING(FILES, realpath, __realpath_chk, (char *, RESOLVED_PATH), PATH, RESOLVED, FORTIFIED_SIZE)
BLOCKING(FILES, realpath, canonicalize_file_name, (char *, RESOLVED_PATH), PATH)
#ifdef __x86_64__
BLOCKING(FILES, realpath, old_realpath, (char *, RESOLVED_PATH), PATH, RESOLVED)
OLD_VERSION(realpath)
#endif

#define FILE_MODE (mode_t, mode, MODE)
#define OLDPATH (const char *, oldpath, PATH_TEXT)
#define NEWPATH (const char *, newpath, PATH_TEXT)
#define OLD_AND_NEW_AT (int, olddirfd, DESCRIPTOR), OLDPATH, (int, newdirfd, DESCRIPTOR), NEWPATH
#define IN_DEVICE(type, name) HEX(#name, dev_t, *(name))
#define OUT_DEVICE OUT_SKIP
#define TARGET (const char *, target, TEXT)
#define LINKPATH (const char *, linkpath, PATH_TEXT)

CALL(FILES, getcwd, getcwd, (char *, RESOLVED_PATH), ANSWER, (size_t, size, NUMBER))
CALL(FILES, getcwd, __getcwd_chk, (char *, RESOLVED_PATH), ANSWER, (size_t, size, NUMBER), FORTIFIED_SIZE)
BLOCKING(FILES, chdir, chdir, (int, STATUS), PATH)
BLOCKING(FILES, fchdir, fchdir, (int, STATUS), FD)
BLOCKING(FILES, mkdir, mkdir, (int, STATUS), PATHNAME, FILE_MODE)
BLOCKING(FILES, mkdirat, mkdirat, (int, STATUS), DIRFD, PATHNAME, FILE_MODE)
BLOCKING(FILES, mkfifo, mkfifo, (int, STATUS), PATHNAME, FILE_MODE)
BLOCKING(FILES, mkfifoat, mkfifoat, (int, STATUS), DIRFD, PATHNAME, FILE_MODE)
BLOCKING(FILES, mknod, mknod, (int, STATUS), PATHNAME, FILE_MODE, (dev_t, dev, FLAGS))
BLOCKING(FILES, mknodat, mknodat, (int, STATUS), DIRFD, PATHNAME, FILE_MODE, (dev_t, dev, FLAGS))
BLOCKING(FILES, mknod, __xmknod, (int, STATUS), ABI, PATHNAME, FILE_MODE, (dev_t *, dev, DEVICE))
BLOCKING(FILES, mknodat, __xmknodat, (int, STATUS), ABI, DIRFD, PATHNAME, FILE_MODE, (dev_t *, dev, DEVICE))
BLOCKING(FILES, rmdir, rmdir, (int, STATUS), PATHNAME)
BLOCKING(FILES, unlink, unlink, (int, STATUS), PATHNAME)
BLOCKING(FILES, unlinkat, unlinkat, (int, STATUS), DIRFD, PATHNAME, INT_FLAGS)
BLOCKING(FILES, remove, remove, (int, STATUS), PATHNAME)
BLOCKING(FILES, rename, rename, (int, STATUS), OLDPATH, NEWPATH)
BLOCKING(FILES, renameat, renameat, (int, STATUS), OLD_AND_NEW_AT)
BLOCKING(FILES, renameat2, renameat2, (int, STATUS), OLD_AND_NEW_AT, INT_FLAGS)
BLOCKING(FILES, link, link, (int, STATUS), OLDPATH, NEWPATH)
BLOCKING(FILES, linkat, linkat, (int, STATUS), OLD_AND_NEW_AT, INT_FLAGS)
BLOCKING(FILES, symlink, symlink, (int, STATUS), TARGET, LINKPATH)
BLOCKING(FILES, symlinkat, symlinkat, (int, STATUS), TARGET, (int, newdirfd, DESCRIPTOR), LINKPATH)

#define OWNER (uid_t, owner, NUMBER), (gid_t, group, NUMBER)
#define TIMES (const void *, times, SKIP)

BLOCKING(FILES, chmod, chmod, (int, STATUS), PATHNAME, FILE_MODE)
BLOCKING(FILES, fchmod, fchmod, (int, STATUS), FD, FILE_MODE)
BLOCKING(FILES, fchmodat, fchmodat, (int, STATUS), DIRFD, PATHNAME, FILE_MODE, INT_FLAGS)
BLOCKING(FILES, chown, chown, (int, STATUS), PATHNAME, OWNER)
BLOCKING(FILES, lchown, lchown, (int, STATUS), PATHNAME, OWNER)
BLOCKING(FILES, fchown, fchown, (int, STATUS), FD, OWNER)
BLOCKING(FILES, fchownat, fchownat, (int, STATUS), DIRFD, PATHNAME, OWNER, INT_FLAGS)
BLOCKING(FILES, utime, utime, (int, STATUS), (const char *, filename, PATH_TEXT), TIMES)
BLOCKING(FILES, utimes, utimes, (int, STATUS), (const char *, filename, PATH_TEXT), TIMES)
BLOCKING(FILES, futimens, futimens, (int, STATUS), FD, TIMES)
BLOCKING(FILES, utimensat, utimensat, (int, STATUS), DIRFD, PATHNAME, TIMES, INT_FLAGS)

#define ATTRIBUTE (const char *, name, TEXT)
#define VALUE (const void *, value, SKIP), (size_t, size, NUMBER)

BLOCKING(FILES, getxattr, getxattr, (ssize_t, STATUS), PATH, ATTRIBUTE, VALUE)
BLOCKING(FILES, lgetxattr, lgetxattr, (ssize_t, STATUS), PATH, ATTRIBUTE, VALUE)
BLOCKING(FILES, fgetxattr, fgetxattr, (ssize_t, STATUS), FD, ATTRIBUTE, VALUE)
BLOCKING(FILES, setxattr, setxattr, (int, STATUS), PATH, ATTRIBUTE, VALUE, INT_FLAGS)
BLOCKING(FILES, lsetxattr, lsetxattr, (int, STATUS), PATH, ATTRIBUTE, VALUE, INT_FLAGS)
BLOCKING(FILES, fsetxattr, fsetxattr, (int, STATUS), FD, ATTRIBUTE, VALUE, INT_FLAGS)
BLOCKING(FILES, listxattr, listxattr, (ssize_t, STATUS), PATH, VALUE)
BLOCKING(FILES, llistxattr, llistxattr, (ssize_t, STATUS), PATH, VALUE)
BLOCKING(FILES, flistxattr, flistxattr, (ssize_t, STATUS), FD, VALUE)
BLOCKING(FILES, removexattr, removexattr, (int, STATUS), PATH, ATTRIBUTE)
BLOCKING(FILES, lremovexattr, lremovexattr, (int, STATUS), PATH, ATTRIBUTE)
BLOCKING(FILES, fremovexattr, fremovexattr, (int, STATUS), FD, ATTRIBUTE)

/* clang-format on */
