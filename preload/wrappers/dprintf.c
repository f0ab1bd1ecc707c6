/*
 * @files: dprintf() and its variants. From glibc 2.37 on they write past stdio's hooks, so the
 * whole call is a span. Before that it has no event of its own, since each of its writes has one.
 */
#include <gnu/libc-version.h>
#include <stdarg.h>

#include "preload/event/wrap.h"

#define BEGIN_FIELDS INT("fd", int, fd_used(fd))
#define END_FIELDS RESULT_STATUS(int)

DEFINE_SPAN(dprintf, dprintf, FILES, (BEGIN_FIELDS), (END_FIELDS))

static bool bypasses_stdio(void)
{
	const char *version = gnu_get_libc_version();

	return version[0] > '2' || (version[2] - '0') * 10 + version[3] - '0' >= 37;
}

/* `flag` is NULL unless the call is a fortified one. */
static int call_real(int fd, const int *flag, const char *format, va_list values)
{
	static void *plain_cache, *fortified_cache;
	int (*plain)(int, const char *, va_list) = real_function(&plain_cache, "vdprintf");
	int (*fortified)(int, int, const char *, va_list) =
		real_function(&fortified_cache, "__vdprintf_chk");

	return flag ? fortified(fd, *flag, format, values) : plain(fd, format, values);
}

static int print(int fd, const int *flag, const char *format, va_list values)
{
	int ret;

	if (!SPAN_MAY_BE_ON(dprintf) || !bypasses_stdio())
		return call_real(fd, flag, format, values);
	RECORD_BEGIN(dprintf_begin, BEGIN_FIELDS);
	ret = call_real(fd, flag, format, values);
	RECORD_END(dprintf_end, END_FIELDS);
	return ret;
}

WRAPPER(int, vdprintf, int fd, const char *format, va_list values)
{
	return print(fd, NULL, format, values);
}

WRAPPER(int, __vdprintf_chk, int fd, int flag, const char *format, va_list values)
{
	return print(fd, &flag, format, values);
}

WRAPPER(int, dprintf, int fd, const char *format, ...)
{
	va_list values;
	int ret;

	va_start(values, format);
	ret = print(fd, NULL, format, values);
	va_end(values);
	return ret;
}

WRAPPER(int, __dprintf_chk, int fd, int flag, const char *format, ...)
{
	va_list values;
	int ret;

	va_start(values, format);
	ret = print(fd, &flag, format, values);
	va_end(values);
	return ret;
}
