#include "preload/call/span.h"

#include <sys/single_threaded.h>

#include "liblttctf/clock.h"
#include "liblttctf/descriptor.h"
#include "preload/call/closure.h"
#include "preload/call/libraries.h"
#include "preload/peek.h"

#define LONGEST_STRING 16384

/* The bits above a narrow argument are the caller's leftovers. */
static uint64_t extend(uint64_t word, uint8_t type)
{
	unsigned int unused = 64 - 8 * lttctf_integer_bytes(type);

	if (type & LTTCTF_INTEGER_SIGNED)
		return (uint64_t)((int64_t)(word << unused) >> unused);
	return word << unused >> unused;
}

/* Returns the next free slot. */
static uint64_t *fill_slots(uint64_t *slot, uint8_t type, const void *value)
{
	uint64_t word = 0;

	if (type == LTTCTF_TYPE_FLOAT)
		__builtin_memcpy(&word, value, sizeof(float));
	else
		__builtin_memcpy(&word, value, sizeof(word));
	if (type == LTTCTF_TYPE_STRING) {
		*slot++ = (uintptr_t)peek_string((const char *)word);
		word = LONGEST_STRING;
	} else if (type == LTTCTF_TYPE_BOOL) {
		word = (uint8_t)word != 0;
	} else if (lttctf_type_is_integer(type)) {
		word = extend(word, type);
	}
	*slot++ = word;
	return slot;
}

/* Not inlined, so that a recursive function does not pay for the slots at every level. */
static __attribute__((noinline)) void record_begin(struct call_function *function, void **arguments)
{
	uint64_t slots[2 * LTTCTF_MAX_FIELDS];
	uint64_t *next = slots;

	for (unsigned int i = 0; i < function->parameter_count; i++)
		next = fill_slots(next, function->parameter_types[i], arguments[i]);
	lttctf_emit(&function->sites[LTTCTF_CALL_BEGIN], slots);
}

static void record_end(struct call_function *function, const void *result)
{
	uint64_t slots[2];

	if (function->result_type)
		fill_slots(slots, function->result_type, result);
	/* The function may have taken a lock, and its end must follow the other thread's release.
	 */
	if (!__libc_single_threaded)
		lttctf_cycles_fence();
	lttctf_emit(&function->sites[LTTCTF_CALL_END], slots);
}

static void record_unwound(struct call_function **unfinished)
{
	if (*unfinished && lttctf_site_is_on(&(*unfinished)->sites[LTTCTF_CALL_UNWOUND]))
		lttctf_emit(&(*unfinished)->sites[LTTCTF_CALL_UNWOUND], (const uint64_t[]){ true });
}

void call_span(ffi_cif *interface, void *result, void **arguments, void *context)
{
	const struct call_closure *closure = context;
	struct call_function *function = closure->function;
	/* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): the cleanup reads it. */
	struct call_function *unfinished __attribute__((cleanup(record_unwound))) = function;

	call_function_report(function, LTTCTF_CALL_CALLED);
	if (lttctf_site_is_on(&function->sites[LTTCTF_CALL_BEGIN]))
		record_begin(function, arguments);
	libffi.call(interface, FFI_FN(closure->target), result, arguments);
	unfinished = NULL;
	if (lttctf_site_is_on(&function->sites[LTTCTF_CALL_END]))
		record_end(function, result);
}
