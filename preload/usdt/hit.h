/* What happens when a thread reaches a USDT probe that has been patched. */
#ifndef LTTCTF_PRELOAD_USDT_HIT_H
#define LTTCTF_PRELOAD_USDT_HIT_H

#include "preload/usdt/probe.h"

/*
 * A stub steps over the red zone, pushes the address after the probe's first byte and then the
 * probe, and calls this. It changes no register and no flag.
 */
void usdt_enter(void);

void usdt_hit(struct usdt_probe *probe, const uint64_t registers[LTTCTF_USDT_REGISTERS]);

#endif
