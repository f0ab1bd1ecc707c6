/* Filling slots, in the ways that C and C++ share. */
#ifndef LTTCTF_DETAIL_SLOTS_H
#define LTTCTF_DETAIL_SLOTS_H

#pragma GCC system_header

#include <lttctf/abi.h>

/* Turns an address and a count into a list. A negative count gives one too large to record. */
LTTCTF_INLINE_ void lttctf_size_list(uint64_t *list, int element, int is_array)
{
	if (!list[0] && !is_array)
		list[1] = 0;
	else
		list[1] = list[1] >> 32 ? ~(uint64_t)0 : list[1] * lttctf_element_bytes(element);
}

LTTCTF_INLINE_ uint64_t *lttctf_put_zeros(uint64_t *slot, unsigned int count)
{
	__builtin_memset(slot, 0, count * sizeof(*slot));
	return slot + count;
}

#endif
