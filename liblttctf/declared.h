/* A tracepoint that was declared at run time. It has a mapping to itself, descriptors last. */
#ifndef LTTCTF_DECLARED_H
#define LTTCTF_DECLARED_H

#include <lttctf/lttctf.h>

#include "liblttctf/descriptor.h"

struct lttctf_tracepoint {
	struct lttctf_site site;
	struct lttctf_site end;
	struct lttctf_event_layout layout;
	size_t mapping_size;
	bool is_span;
};

#endif
