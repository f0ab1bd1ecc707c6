/* Allocation for the tools, which end with a message when memory runs out. */
#ifndef LTTCTF_COMMON_ALLOC_H
#define LTTCTF_COMMON_ALLOC_H

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

extern int out_of_memory_status;

/* Returns its argument, or exits if that is NULL. */
void *must_have(void *allocation) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *string) __attribute__((returns_nonnull));
char *xformat(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *xformat_list(const char *format, va_list arguments)
	__attribute__((format(printf, 1, 0), returns_nonnull));

/* Returns the array with room for at least `wanted` items. New room is zeroed. */
void *xgrow(void *array, size_t *capacity, size_t wanted, size_t item_size)
	__attribute__((returns_nonnull));

#endif
