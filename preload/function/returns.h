/*
 * The stubs that traced functions return to. There is one for each pair of a function and a place
 * that has called it, and it never changes. So a call leaves nothing behind that could go out of
 * step: it may be abandoned, return twice, or return on another thread or a copy of its stack.
 *
 * After a tail call, the place is itself a stub, so both functions end when the second returns.
 */
#ifndef LTTCTF_PRELOAD_FUNCTION_RETURNS_H
#define LTTCTF_PRELOAD_FUNCTION_RETURNS_H

#include <stddef.h>

#include "preload/function/function.h"
#include "preload/patch/stub-library.h"

#define RETURN_INDEX_BITS 20
#define RETURN_NUMBER_BITS 20

/* Stub N has the Nth. The first is no stub's: it holds the hook's address and its own. */
struct return_record {
	uintptr_t address; /* in the program, even after tail calls. Unwinders read it. */
	/* The function's address in words, and then the stub that it was to return to, or 0. */
	uint64_t link;
};

extern struct return_stubs {
	uintptr_t code;
	struct return_record *records;
	_Atomic uint32_t *index; /* a hash set of their numbers */
	_Atomic uint32_t used;
	_Atomic uint32_t ready;
} return_stubs __attribute__((visibility("hidden")));

/* Makes room for the callers of so many more functions. Fails only if there is none at all. */
bool return_stubs_prepare(size_t function_count, uintptr_t exit_hook);

/* The number of the stub that holds the address, or 0. */
static inline uint32_t return_stub_at(uintptr_t address)
{
	uintptr_t offset = address - return_stubs.code;

	return offset < RETURN_STUBS_SIZE ? offset / RETURN_STUB_SIZE : 0;
}

static inline uintptr_t return_stub_code(uint32_t number)
{
	return return_stubs.code + (uintptr_t)number * RETURN_STUB_SIZE;
}

static inline struct traced_function *return_function(const struct return_record *record)
{
	return (void *)((record->link >> RETURN_NUMBER_BITS) * sizeof(uint64_t));
}

static inline uint32_t return_outer(const struct return_record *record)
{
	return record->link & ((1U << RETURN_NUMBER_BITS) - 1);
}

/* Where the function was to return to. */
static inline uintptr_t return_target(const struct return_record *record)
{
	return return_outer(record) ? return_stub_code(return_outer(record)) + RETURN_STUB_LANDING :
				      record->address;
}

static inline uint32_t return_stub_take(struct return_record record)
{
	uint32_t number = atomic_load_explicit(&return_stubs.used, memory_order_relaxed);

	do {
		/* Pairs with the release in return_stubs_prepare(). */
		if (number >= atomic_load_explicit(&return_stubs.ready, memory_order_acquire))
			return 0;
	} while (!atomic_compare_exchange_weak(&return_stubs.used, &number, number + 1));
	return_stubs.records[number] = record;
	return number;
}

/* Finds one or makes it, with no lock and no call. Returns 0 if there is none to be had. */
static inline uint32_t return_stub_for(const struct traced_function *function, uintptr_t target,
				       bool may_make)
{
	uint32_t outer = return_stub_at(target);
	struct return_record wanted = {
		outer ? return_stubs.records[outer].address : target,
		(uintptr_t)function / sizeof(uint64_t) << RETURN_NUMBER_BITS | outer,
	};
	uint64_t hash = (target * 31 + (uintptr_t)function) * UINT64_C(0x9e3779b97f4a7c15);
	uint32_t made = 0;

	for (size_t at = hash >> (64 - RETURN_INDEX_BITS);;
	     at = (at + 1) % (1U << RETURN_INDEX_BITS)) {
		/* Pairs with the exchange below, which publishes the record. */
		uint32_t number =
			atomic_load_explicit(&return_stubs.index[at], memory_order_acquire);

		if (__builtin_expect(!number, 0)) {
			if (!made && may_make)
				made = return_stub_take(wanted);
			if (!made ||
			    atomic_compare_exchange_strong(&return_stubs.index[at], &number, made))
				return made;
		}
		if (__builtin_expect(return_stubs.records[number].address == wanted.address &&
					     return_stubs.records[number].link == wanted.link,
				     1))
			return number;
	}
}

#endif
