/*
 * The time that the probe has reached. All events are written in the order of this one clock, which
 * never goes back. It is in nanoseconds of the runtime directory's CLOCK_MONOTONIC.
 */
#ifndef LTTCTF_PROBE_CLOCK_H
#define LTTCTF_PROBE_CLOCK_H

#include "liblttctf/shared/clock.h"

void probe_clock_start(const struct lttctf_clock_origin *common);

/* Returns the present. Until the next call, the clock may be advanced up to that time. */
uint64_t probe_clock_mark(void);
void probe_clock_advance(uint64_t ns);

/* The kernel stamps its records with the clock of the first time namespace. */
uint64_t probe_clock_from_kernel(uint64_t ns);

uint64_t probe_now(void);
uint64_t probe_now_in(enum lttctf_clock clock);

#endif
