/* Turns the arguments or the result of a call into slots, by the types of a prototype. */
#ifndef LTTCTF_PRELOAD_CALL_VALUES_H
#define LTTCTF_PRELOAD_CALL_VALUES_H

#include <lttctf/abi.h>

struct call_values {
	unsigned int count;
	uint64_t copies; /* a bit for each slot that points to a mapping of ours */
	uint64_t slots[2 * LTTCTF_MAX_FIELDS + 1]; /* the last is for a span's id */
};

static inline void call_values_start(struct call_values *values)
{
	values->count = 0;
	values->copies = 0;
}

void call_values_add(struct call_values *values, uint8_t type, const void *value);
void call_values_free(const struct call_values *values);

#endif
