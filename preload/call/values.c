#include "preload/call/values.h"

#include <string.h>

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/safe-read.h"

#define LONGEST_STRING 16384
#define CUT_MARK "...(cut)"
#define CUT_SIZE (LONGEST_STRING + sizeof(CUT_MARK))

/* A long string is truncated and marked in a copy. The copy is mapped, as stacks may be small. */
static void add_string(struct call_values *values, const char *text)
{
	if (text && strnlen(text, LONGEST_STRING + 1) > LONGEST_STRING) {
		char *copy = lttctf_map_private(CUT_SIZE);

		if (copy) {
			memcpy(mempcpy(copy, text, LONGEST_STRING), CUT_MARK, sizeof(CUT_MARK));
			values->copies |= UINT64_C(1) << values->count;
		}
		text = copy ? copy : CUT_MARK;
	}
	values->slots[values->count++] = (uintptr_t)text;
	values->slots[values->count++] = CUT_SIZE;
}

void call_values_free(const struct call_values *values)
{
	for (uint64_t rest = values->copies; rest; rest &= rest - 1)
		lttctf_unmap((void *)values->slots[__builtin_ctzll(rest)], CUT_SIZE, false);
}

void call_values_add(struct call_values *values, uint8_t type, const void *value)
{
	uint64_t word = 0;

	if (type == LTTCTF_TYPE_FLOAT)
		__builtin_memcpy(&word, value, sizeof(float));
	else
		__builtin_memcpy(&word, value, sizeof(word));
	if (type == LTTCTF_TYPE_STRING)
		add_string(values, safe_read_string((const char *)word));
	else if (type == LTTCTF_TYPE_BOOL)
		values->slots[values->count++] = (uint8_t)word != 0;
	else
		values->slots[values->count++] =
			lttctf_type_is_integer(type) ? lttctf_extend(word, type) : word;
}
