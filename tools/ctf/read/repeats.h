/* Finds the events that two traces both hold, as a copy does, or snapshots that overlap. */
#ifndef LTTCTF_CTF_READ_REPEATS_H
#define LTTCTF_CTF_READ_REPEATS_H

#include "tools/ctf/read/facts.h"

/* `count` is 0 if two sessions recorded one process at once, whose events cannot be matched. */
typedef void ctf_repeat_handler(void *context, const struct ctf_trace *one,
				const struct ctf_trace *other, uint64_t count);

/* It reads events only where two traces of one process overlap in time. */
void ctf_find_repeats(const struct ctf_trace_set *set, const struct ctf_facts *facts,
		      ctf_repeat_handler *handle, void *context);

#endif
