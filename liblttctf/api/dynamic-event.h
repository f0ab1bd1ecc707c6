/* A tracepoint that was declared at run time. It is one block of the pool, descriptors last. */
#ifndef LTTCTF_API_DYNAMIC_EVENT_H
#define LTTCTF_API_DYNAMIC_EVENT_H

#include <lttctf/lttctf.h>

#include "liblttctf/shared/descriptor.h"

struct lttctf_tracepoint {
	struct lttctf_site site;
	struct lttctf_site end;
	uint32_t size;
	uint8_t field_count;
	uint8_t slot_count;
	bool is_span;
	struct lttctf_field fields[];
};

#endif
