#include "preload/call/span.h"

#include <string.h>

#include "liblttctf/emit/emit.h"
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/clock-fence.h"
#include "preload/base/safe-read.h"
#include "preload/call/libraries.h"
#include "preload/stacks/rule-cache.h"

#define LONGEST_STRING 16384
#define CUT_MARK "...(cut)"
#define CUT_SIZE (LONGEST_STRING + sizeof(CUT_MARK))

struct open_call {
	struct call_function *function; /* NULL once it has returned */
	struct lttctf_span_start span_start;
};

struct slots {
	uint64_t words[2 * LTTCTF_MAX_FIELDS];
	unsigned int count;
	uint64_t copies; /* a bit for each word that points to a mapping of ours */
};

/* A long string is truncated and marked in a copy. The copy is mapped, as stacks may be small. */
static void add_string(struct slots *slots, const char *text)
{
	if (text && strnlen(text, LONGEST_STRING + 1) > LONGEST_STRING) {
		char *copy = lttctf_map_private(CUT_SIZE);

		if (copy) {
			memcpy(mempcpy(copy, text, LONGEST_STRING), CUT_MARK, sizeof(CUT_MARK));
			slots->copies |= UINT64_C(1) << slots->count;
		}
		text = copy ? copy : CUT_MARK;
	}
	slots->words[slots->count++] = (uintptr_t)text;
	slots->words[slots->count++] = CUT_SIZE;
}

static void free_copies(const struct slots *slots)
{
	for (uint64_t rest = slots->copies; rest; rest &= rest - 1)
		lttctf_unmap((void *)slots->words[__builtin_ctzll(rest)], CUT_SIZE, false);
}

/* The bits above a narrow argument are undefined. */
static uint64_t extend(uint64_t word, uint8_t type)
{
	unsigned int unused = 64 - 8 * lttctf_integer_bytes(type);

	if (type & LTTCTF_INTEGER_SIGNED)
		return (uint64_t)((int64_t)(word << unused) >> unused);
	return word << unused >> unused;
}

static void add_value(struct slots *slots, uint8_t type, const void *value)
{
	uint64_t word = 0;

	if (type == LTTCTF_TYPE_FLOAT)
		__builtin_memcpy(&word, value, sizeof(float));
	else
		__builtin_memcpy(&word, value, sizeof(word));
	if (type == LTTCTF_TYPE_STRING)
		add_string(slots, safe_read_string((const char *)word));
	else if (type == LTTCTF_TYPE_BOOL)
		slots->words[slots->count++] = (uint8_t)word != 0;
	else
		slots->words[slots->count++] =
			lttctf_type_is_integer(type) ? extend(word, type) : word;
}

/* Not inlined, so that a recursive function does not pay for the slots at every level. */
static __attribute__((noinline)) void record_begin(struct open_call *call, void **arguments)
{
	struct call_function *function = call->function;
	struct slots slots;

	slots.count = 0;
	slots.copies = 0;
	for (unsigned int i = 0; i < function->parameter_count; i++)
		add_value(&slots, function->parameter_types[i], arguments[i]);
	clock_fence();
	lttctf_emit_begin(&function->sites[LTTCTF_CALL_BEGIN], slots.words, &call->span_start);
	free_copies(&slots);
}

static __attribute__((noinline)) void record_end(struct call_function *function, const void *result,
						 const struct lttctf_span_start *span_start)
{
	struct slots slots;

	slots.count = 0;
	slots.copies = 0;
	if (function->result_type)
		add_value(&slots, function->result_type, result);
	clock_fence();
	lttctf_emit_end(&function->sites[LTTCTF_CALL_END], slots.words, span_start);
	free_copies(&slots);
}

static void record_unwound(const struct open_call *call)
{
	struct lttctf_site *site =
		call->function ? &call->function->sites[LTTCTF_CALL_UNWOUND] : NULL;

	if (site && lttctf_site_is_on(site))
		lttctf_emit_end(site, (const uint64_t[]){ true }, &call->span_start);
}

/* Reads first, so that threads do not fight for the cache line. */
static void note_closure_pc(uintptr_t pc)
{
	if (atomic_load_explicit(&call_frames.closure_pc, memory_order_relaxed) != pc)
		atomic_store_explicit(&call_frames.closure_pc, pc, memory_order_relaxed);
}

void call_span(ffi_cif *interface, void *result, void **arguments, void *context)
{
	const struct call_closure *closure = context;
	struct call_function *function = closure->function;
	struct open_call call __attribute__((cleanup(record_unwound))) = { .function = function };

	note_closure_pc((uintptr_t)__builtin_return_address(0));
	call_function_report(function, LTTCTF_CALL_CALLED);
	if (lttctf_site_is_on(&function->sites[LTTCTF_CALL_BEGIN]))
		record_begin(&call, arguments);
	libffi.call(interface, FFI_FN(closure->target), result, arguments);
	call.function = NULL;
	if (lttctf_site_is_on(&function->sites[LTTCTF_CALL_END]))
		record_end(function, result, &call.span_start);
}
