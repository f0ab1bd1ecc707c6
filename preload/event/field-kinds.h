/*
 * How the tables' parameters and results become fields.
 *
 * A parameter's kind K gives IN_K, the fields known before the call, and OUT_K, those known after.
 * A result's kind R gives RESULT_R. OUT_ and RESULT_ may look at `ret`.
 *
 * A field's value is computed just before its event is stamped, and only if the event is on. The
 * kinds for descriptors use that moment to tell describe-fd.h what happens to them.
 */
#ifndef LTTCTF_PRELOAD_EVENT_FIELD_KINDS_H
#define LTTCTF_PRELOAD_EVENT_FIELD_KINDS_H

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "preload/base/safe-read.h"
#include "preload/event/describe-fd.h"
#include "preload/event/event.h"

/* clang-format off */

#define IN_SKIP(type, name)
#define OUT_SKIP(type, name)

#define IN_NUMBER(type, name) INT(#name, type, name)
#define OUT_NUMBER OUT_SKIP

#define IN_FLAGS(type, name) HEX(#name, type, name)
#define OUT_FLAGS OUT_SKIP

#define IN_MODE(type, name) OCTAL(#name, type, name)
#define OUT_MODE OUT_SKIP

#define IN_ADDRESS(type, name) POINTER(#name, name)
#define OUT_ADDRESS OUT_SKIP

#define IN_TEXT(type, name) STRING(#name, safe_read_string(name))
#define OUT_TEXT OUT_SKIP

#define IN_PATH_TEXT(type, name) STRING(#name, fd_path_used(safe_read_string(name)))
#define OUT_PATH_TEXT OUT_SKIP

#define IN_DESCRIPTOR(type, name) INT(#name, type, fd_used(name))
#define OUT_DESCRIPTOR OUT_SKIP

/* open()'s optional argument, which is undefined unless `flags` asks for it. */
#define IN_OPEN_MODE(type, name) OCTAL(#name, type, __OPEN_NEEDS_MODE(flags) ? (name) : 0)
#define OUT_OPEN_MODE OUT_SKIP

/* For a variant that lacks that argument, so that its event is the same as the plain call's. */
#define IN_FLAGS_NO_MODE(type, name) HEX(#name, type, name) OCTAL("mode", mode_t, 0)
#define OUT_FLAGS_NO_MODE OUT_SKIP

/* A struct timespec that holds a length of time or a deadline; -1 if there is none. */
#define IN_TIMESPEC(type, name) INT(#name "_ns", int64_t, safe_read_timespec_ns(name))
#define OUT_TIMESPEC OUT_SKIP

/* As fileno(), which would set errno. Only a stream that is flagged as a file has the member set. */
#define STREAM_IS_FILE 0x2000
#define FD_OF_STREAM(stream) \
	((stream) && ((stream)->_flags & STREAM_IS_FILE) && (stream)->_fileno >= 0 ? (stream)->_fileno : -1)
#define IN_STREAM(type, name) POINTER(#name, name) INT("fd", int, fd_used(FD_OF_STREAM(name)))
#define OUT_STREAM OUT_SKIP

#define IN_FD_PAIR IN_SKIP
#define OUT_FD_PAIR(type, name) \
	INT(#name "0", int, ret == 0 ? fd_opened((name)[0]) : -1) INT(#name "1", int, ret == 0 ? fd_opened((name)[1]) : -1)

/* Parameters that many rows share. */
#define NO_PARAMETERS (void, , SKIP)
#define FD (int, fd, DESCRIPTOR)
#define DIRFD (int, dirfd, DESCRIPTOR)
#define PATHNAME (const char *, pathname, PATH_TEXT)
#define INT_FLAGS (int, flags, FLAGS)
#define FORTIFIED_SIZE (size_t, object_size, SKIP)

#define ERRNO_IF(failed) INT("errno", int, (failed) ? errno : 0)

#define RESULT_STATUS(type) INT("ret", type, ret) ERRNO_IF(ret == -1)
#define RESULT_NEW_FD(type) INT("ret", type, fd_opened(ret)) ERRNO_IF(ret == -1)
#define RESULT_ERROR_NUMBER(type) INT("ret", int, ret) INT("errno", int, ret > 0 ? ret : 0)
#define RESULT_NUMBER(type) INT("ret", type, ret)
#define RESULT_POINTER(type) POINTER("ret", ret) ERRNO_IF(!ret)
#define RESULT_STREAM(type) RESULT_POINTER(type) INT("fd", int, fd_opened(FD_OF_STREAM(ret)))

/* clang-format on */

#endif
