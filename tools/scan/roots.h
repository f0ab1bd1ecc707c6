/* Tells the memory in which the program keeps pointers from that which only has stale ones. */
#ifndef LTTCTF_SCAN_ROOTS_H
#define LTTCTF_SCAN_ROOTS_H

#include "tools/scan/mark.h"
#include "tools/scan/threads.h"

/* The roots are the registers, and all memory but the heap, the shim's data and unused stack. */
void roots_mark(struct marker *marker, const struct held_threads *threads, struct range libc,
		struct range shim);

#endif
