/* The decoder's values as the public interface carries them. */
#ifndef LTTCTF_READER_VALUES_H
#define LTTCTF_READER_VALUES_H

#include <lttctf/reader.h>

#include "tools/ctf/model/value.h"

_Static_assert(sizeof(struct ctf_value) <= sizeof(struct lttctf_value), "the ABI has no room");

/* `value` may be NULL. */
static inline struct lttctf_value to_public(const struct ctf_value *value)
{
	struct lttctf_value result = { { 0 } };

	if (value)
		memcpy(&result, value, sizeof(*value));
	return result;
}

#endif
