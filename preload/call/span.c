#include "preload/call/span.h"

#include "liblttctf/emit/emit.h"
#include "liblttctf/emit/clock-fence.h"
#include "preload/call/libraries.h"
#include "preload/call/values.h"
#include "preload/stacks/rule-cache.h"

struct open_call {
	struct call_function *function; /* NULL once it has returned */
	struct lttctf_span_start span_start;
};

/* Not inlined, so that a recursive function does not pay for the slots at every level. */
static __attribute__((noinline)) void record_begin(struct open_call *call, void **arguments)
{
	struct call_function *function = call->function;
	struct call_values values;

	call_values_start(&values);
	for (unsigned int i = 0; i < function->parameter_count; i++)
		call_values_add(&values, function->parameter_types[i], arguments[i]);
	clock_fence();
	lttctf_emit_begin(&function->sites[LTTCTF_CALL_BEGIN], values.slots, &call->span_start);
	call_values_free(&values);
}

static __attribute__((noinline)) void record_end(struct call_function *function, const void *result,
						 const struct lttctf_span_start *span_start)
{
	struct call_values values;

	call_values_start(&values);
	if (function->result_type)
		call_values_add(&values, function->result_type, result);
	clock_fence();
	lttctf_emit_end(&function->sites[LTTCTF_CALL_END], values.slots, span_start);
	call_values_free(&values);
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
