#ifndef TESTS_RECORD_HASH_H
#define TESTS_RECORD_HASH_H

#include <stdint.h>

#define MOST_WRITERS 4096

/* Ties an event's fields together, so that a torn or misplaced one shows. */
static inline uint64_t hash_of(uint64_t writer, uint64_t serial)
{
	return (serial * MOST_WRITERS + writer + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

#endif
