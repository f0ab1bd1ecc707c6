#include "preload/base/safe-read.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>

#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/sys.h"

/* No architecture has smaller pages. */
#define PAGE ((uintptr_t)4096)

static bool is_readable_page(uintptr_t address)
{
	uintptr_t word = address & ~(sizeof(uint32_t) - 1);

	if (address / PAGE == (uintptr_t)&word / PAGE)
		return true;
	/* The kernel reads the word to compare it, then wakes and moves no one. */
	return lttctf_sys(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, 0) != -EFAULT;
}

size_t safe_readable_size(const void *start, size_t size)
{
	uintptr_t end = (uintptr_t)start + size;

	if (!start || end < (uintptr_t)start)
		return 0;
	for (uintptr_t at = (uintptr_t)start; at < end; at = lttctf_round_up(at + 1, PAGE)) {
		if (!is_readable_page(at))
			return at - (uintptr_t)start;
	}
	return size;
}

bool safe_can_read(const void *start, size_t size)
{
	return start && safe_readable_size(start, size) == size;
}

/* `readable_page` remembers the last page that was found good. */
static bool is_string(const char *string, uintptr_t *readable_page)
{
	/* Neither the runtime nor the kernel reads further than this. */
	for (const char *at = string; at - string <= LTTCTF_MAX_RECORD_SIZE;) {
		size_t rest_of_page = PAGE - (uintptr_t)at % PAGE;

		if ((uintptr_t)at / PAGE != *readable_page && !is_readable_page((uintptr_t)at))
			return false;
		*readable_page = (uintptr_t)at / PAGE;
		if (strnlen(at, rest_of_page) < rest_of_page)
			break;
		at += rest_of_page;
	}
	return true;
}

const char *safe_read_string(const char *string)
{
	uintptr_t readable_page = UINTPTR_MAX;

	return !string || is_string(string, &readable_page) ? string : "(bad address)";
}

bool safe_can_read_strings(char *const *strings)
{
	uintptr_t readable_page = UINTPTR_MAX;

	for (char *const *at = strings; at; at++) {
		bool enters_page = at == strings || (uintptr_t)(at + 1) % PAGE <= sizeof(*at);

		if (enters_page && !safe_can_read(at, sizeof(*at)))
			return false;
		if (!*at)
			break;
		if (!is_string(*at, &readable_page))
			return false;
	}
	return true;
}

int64_t safe_read_timespec_ns(const struct timespec *time)
{
	return safe_can_read(time, sizeof(*time)) ?
		       lttctf_saturated_ns(time->tv_sec, time->tv_nsec, 1) :
		       -1;
}

int64_t safe_read_timeval_ns(const struct timeval *time)
{
	return safe_can_read(time, sizeof(*time)) ?
		       lttctf_saturated_ns(time->tv_sec, time->tv_usec, 1000) :
		       -1;
}
