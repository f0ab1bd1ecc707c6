/*
 * How the tables' parameters and results become fields.
 *
 * A parameter's kind K gives IN_K, the fields known before the call, and OUT_K, those known after.
 * A result's kind R gives RESULT_R. OUT_ and RESULT_ may look at `ret`.
 */
#ifndef LTTCTF_PRELOAD_KINDS_H
#define LTTCTF_PRELOAD_KINDS_H

#include <errno.h>
#include <fcntl.h>

#include "preload/event.h"
#include "preload/peek.h"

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

#define IN_TEXT(type, name) STRING(#name, peek_string(name))
#define OUT_TEXT OUT_SKIP

/* open()'s optional argument, which holds rubbish unless `flags` asks for it. */
#define IN_OPEN_MODE(type, name) OCTAL(#name, type, __OPEN_NEEDS_MODE(flags) ? (name) : 0)
#define OUT_OPEN_MODE OUT_SKIP

/* For a variant that lacks that argument, so that its event is the same as the plain call's. */
#define IN_FLAGS_NO_MODE(type, name) HEX(#name, type, name) OCTAL("mode", mode_t, 0)
#define OUT_FLAGS_NO_MODE OUT_SKIP

#define ERRNO_IF(failed) INT("errno", int, (failed) ? errno : 0)

#define RESULT_STATUS(type) INT("ret", type, ret) ERRNO_IF(ret == -1)
#define RESULT_ERROR_NUMBER(type) INT("ret", int, ret) INT("errno", int, ret > 0 ? ret : 0)
#define RESULT_POINTER(type) POINTER("ret", ret) ERRNO_IF(!ret)

/* clang-format on */

#endif
