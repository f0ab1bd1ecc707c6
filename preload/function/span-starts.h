/*
 * Keeps what a filter or a trigger made of a call's beginning until its end. A call is known by its
 * function and its place on the stack, so the next one there replaces one that never ended.
 */
#ifndef LTTCTF_PRELOAD_FUNCTION_SPAN_STARTS_H
#define LTTCTF_PRELOAD_FUNCTION_SPAN_STARTS_H

#include "liblttctf/emit/conditions-check.h"

bool span_starts_init(void);

/* Fails if too many calls are under way. */
bool span_starts_put(const void *function, uintptr_t place, const struct lttctf_span_start *start);

/* Leaves `start` as it is if there is none. */
void span_starts_take(const void *function, uintptr_t place, struct lttctf_span_start *start);

#endif
