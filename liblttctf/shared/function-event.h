/* Describes the events of a function that --function traces. */
#ifndef LTTCTF_SHARED_FUNCTION_EVENT_H
#define LTTCTF_SHARED_FUNCTION_EVENT_H

#include <stddef.h>

#include <lttctf/abi.h>

/*
 * Writes the descriptor of func:NAME_begin or func:NAME_end, unless `to` is NULL, and returns its
 * size. The fields are those of `like`, which may be NULL. A span's id follows them, which is where
 * on the stack the call's return address lies.
 */
size_t lttctf_function_describe(struct lttctf_descriptor *to, const char *name,
				enum lttctf_role role, const struct lttctf_descriptor *like);

#endif
