/* One round of the probe's work. */
#ifndef LTTCTF_PROBE_POLL_H
#define LTTCTF_PROBE_POLL_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Writes what is due, or with `is_flush` all that has happened. Returns the time until the next
 * round.
 */
uint64_t probe_poll(bool is_flush);

#endif
