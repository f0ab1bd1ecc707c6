#include "preload/peek.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>

#include "liblttctf/layout.h"
#include "liblttctf/sys.h"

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

bool peek_is_readable(const void *start, size_t size)
{
	uintptr_t end = (uintptr_t)start + size;

	if (!start || end < (uintptr_t)start)
		return false;
	for (uintptr_t at = (uintptr_t)start; at < end; at = lttctf_round_up(at + 1, PAGE)) {
		if (!is_readable_page(at))
			return false;
	}
	return true;
}

const char *peek_string(const char *string)
{
	const char *at = string;

	/* The runtime reads no more than a record holds. */
	while (string && at - string <= LTTCTF_MAX_RECORD_SIZE) {
		size_t rest_of_page = PAGE - (uintptr_t)at % PAGE;

		if (!is_readable_page((uintptr_t)at))
			return "(bad address)";
		if (strnlen(at, rest_of_page) < rest_of_page)
			break;
		at += rest_of_page;
	}
	return string;
}
