/* What happens when a thread reaches a USDT probe that has been patched. */
#ifndef LTTCTF_PRELOAD_USDT_HIT_H
#define LTTCTF_PRELOAD_USDT_HIT_H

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

/*
 * A stub steps over the red zone, pushes the address after the probe's first byte and then the
 * probe, and calls this. It changes no register and no flag.
 */
void usdt_enter(void);

void usdt_hit(struct usdt_probe *probe, const uint64_t registers[LTTCTF_USDT_REGISTERS]);

#endif
