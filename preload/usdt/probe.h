/* A USDT probe that has been patched. */
#ifndef LTTCTF_PRELOAD_USDT_PROBE_H
#define LTTCTF_PRELOAD_USDT_PROBE_H

#include <stdatomic.h>

#include "liblttctf/shared/usdt-event.h"

struct usdt_probe {
	struct lttctf_site site;
	struct lttctf_usdt_arguments arguments; /* only those that are fields */
	uint32_t strings;
	uint64_t span_key; /* or 0 */
	uint16_t *semaphore; /* or NULL */
	atomic_bool has_told_of_fault;
	struct usdt_probe *next;
	union lttctf_usdt_descriptor descriptor;
};

#endif
