/*
 * SEE(call, format, ...) makes the call and prints what the trace must show for it, in the form
 * that calls.awk gives. A * matches anything. A decimal ret and an errno must be the caller's too.
 */
#ifndef LTTCTF_TESTS_SHIM_EXPECT_H
#define LTTCTF_TESTS_SHIM_EXPECT_H

#include <stdarg.h>

#include "common.h"

#define OK " ret=0 errno=0"
#define P "0x%lX"
#define AT(pointer) ((unsigned long)(pointer))

/* What the latest call returned. */
static long ret;

static const char *last_of(const char *line, const char *word)
{
	const char *found = NULL;

	for (const char *at = line; (at = strstr(at, word)); at++)
		found = at + strlen(word);
	return found;
}

static __attribute__((format(printf, 2, 3))) void expect(int error, const char *format, ...)
{
	char line[1024];
	const char *shown;
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(line, sizeof(line) - 1, format, arguments);
	va_end(arguments);
	shown = last_of(line, " ret=");
	if (error >= 0 && shown && *shown && strchr("-0123456789", *shown) && shown[1] != 'x')
		check_at(atol(shown) == ret, line, 0);
	shown = last_of(line, " errno=");
	if (error >= 0 && shown && ret == -1 && atoi(shown))
		check_at(atoi(shown) == error, line, 0);
	line[length++] = '\n';
	syscall(SYS_write, STDOUT_FILENO, line, length);
}

#define SEE(call, ...) (ret = (long)(call), expect(errno, __VA_ARGS__))
/* For a call with no result, and for an event that is not a call's. */
#define SEE_VOID(call, ...) ((call), expect(-1, __VA_ARGS__))
#define ALSO(...) expect(-1, __VA_ARGS__)

/* So that the descriptors in the trace start at 3. */
static inline void close_inherited(void)
{
	syscall(SYS_close_range, 3, ~0U, 0);
}

/* A way to call the version of a function that old programs are bound to. */
#define OLD(name, version) __asm__(".symver old_" #name ", " #name "@" version)

#endif
