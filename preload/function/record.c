#include "preload/function/record.h"

#include "liblttctf/process/process.h"
#include "preload/base/safe-read.h"
#include "preload/call/function.h"
#include "preload/call/values.h"
#include "preload/elf/segments.h"
#include "preload/event/event.h"
#include "preload/function/skipped.h"
#include "preload/function/span-starts.h"
#include "preload/patch/foreign.h"
#include "preload/patch/targets.h"
#include "preload/wrappers/jumps.h"

#define VECTOR_ARGUMENT_REGISTERS 8
#define MAX_NESTING 4
#define LARGEST_RECORDING_STACK (16 << 10)

/*
 * Recording may call a traced function, as may a signal handler that interrupts it. A handler may
 * also leave by siglongjmp(), so only a call that is just below on the stack counts as inside.
 */
static LTTCTF_THREAD_LOCAL struct nesting {
	uintptr_t frame : 56;
	uintptr_t depth : 8;
} nesting;

static struct address_range shim;

bool function_record_start(void)
{
	struct dl_find_object found;

	if (_dl_find_object(&shim, &found) == 0)
		shim = (struct address_range){ (uintptr_t)found.dlfo_map_start,
					       (uintptr_t)found.dlfo_map_end };
	return span_starts_init();
}

/* Returns what to restore. */
static struct nesting enter(const struct hook_frame *frame)
{
	struct nesting outer = nesting;

	if (outer.frame - (uintptr_t)frame - 1 >= LARGEST_RECORDING_STACK)
		outer = (struct nesting){ 0 };
	nesting = (struct nesting){ (uintptr_t)frame, outer.depth + 1 };
	atomic_signal_fence(memory_order_seq_cst);
	return outer;
}

static void add_arguments(struct call_values *values, const struct call_function *prototype,
			  const struct hook_frame *frame, const struct patch_vectors *vectors)
{
	static const uint64_t zero;
	const uint64_t *stack = frame->stack_arguments;
	unsigned int integers = 0;
	unsigned int floats = 0;

	for (unsigned int i = 0; i < prototype->parameter_count; i++) {
		uint8_t type = prototype->parameter_types[i];
		const uint64_t *value;

		if (type == LTTCTF_TYPE_FLOAT || type == LTTCTF_TYPE_DOUBLE)
			value = floats < VECTOR_ARGUMENT_REGISTERS ? vectors->xmm[floats++] : NULL;
		else
			value = integers < INTEGER_ARGUMENT_REGISTERS ?
					&frame->arguments[integers++] :
					NULL;
		/* A wrong prototype may reach past the end of a coroutine's stack. */
		if (!value && (uintptr_t)stack / 4096 != (uintptr_t)&frame->return_address / 4096 &&
		    !safe_can_read(stack, sizeof(*stack)))
			value = &zero;
		call_values_add(values, type, value ?: stack++);
	}
}

static void record_begin(struct traced_function *function, const struct hook_frame *frame,
			 const struct patch_vectors *vectors)
{
	struct lttctf_site *site = &function->sites[FUNCTION_BEGIN];
	uintptr_t id = (uintptr_t)&frame->return_address;
	struct lttctf_span_start span_start = { 0 };
	struct call_values values;

	if (!lttctf_site_is_on(site))
		return;
	call_values_start(&values);
	if (function->prototype)
		add_arguments(&values, function->prototype, frame, vectors);
	values.slots[values.count] = id;
	lttctf_emit_begin(site, values.slots, &span_start);
	call_values_free(&values);
	lttctf_site_is_on(&function->sites[FUNCTION_END]);
	if (!((lttctf_site_state(site) | lttctf_site_state(&function->sites[FUNCTION_END])) &
	      LTTCTF_STATE_CONDITIONAL))
		return;
	if (!function->needs_slow_path)
		function->needs_slow_path = true;
	if (!span_starts_put(function, id, &span_start))
		lttctf_process_count_lost(span_start.recorded);
}

/* `result` is NULL if the function has not returned, but has made one tail call too many. */
static void record_end(struct traced_function *function, uintptr_t id, const void *result)
{
	uint8_t type = function->prototype ? function->prototype->result_type : 0;
	struct lttctf_site *site =
		&function->sites[type && !result ? FUNCTION_END_WITHOUT_RESULT : FUNCTION_END];
	struct lttctf_span_start span_start = { 0 };
	struct call_values values;

	if (function->needs_slow_path)
		span_starts_take(function, id, &span_start);
	if (!lttctf_site_is_on(site))
		return;
	call_values_start(&values);
	if (type && result)
		call_values_add(&values, type, result);
	values.slots[values.count] = id;
	lttctf_emit_end(site, values.slots, &span_start);
	call_values_free(&values);
}

static void count_lost_call(struct traced_function *function)
{
	for (int event = FUNCTION_BEGIN; event <= FUNCTION_END; event++)
		lttctf_process_count_lost(lttctf_site_state(&function->sites[event]) &
					  LTTCTF_STATE_SESSIONS);
}

static bool is_shims_call(const struct traced_function *function, uintptr_t target,
			  struct nesting outer)
{
	const struct lttctf_thread *thread = lttctf_this_thread;
	uint32_t stub = return_stub_at(target);

	if (stub)
		target = return_stubs.records[stub].address;
	return function->may_serve_shim &&
	       (outer.depth || (thread && thread->writing[0]) ||
		(target >= shim.start && target < shim.end && !function->is_wrapped));
}

/*
 * V8 and HotSpot find the frames of their own code by the return addresses of the functions that it
 * calls. Such code is known by its lack of unwinding rules.
 */
static __attribute__((noinline)) bool is_ordinary_caller(uintptr_t target)
{
	struct patch_module module = { 0 };
	struct dl_find_object found;
	struct cfi_program program;

	if (return_stub_at(target))
		return true;
	/* makecontext() has a function return to the first byte of another. */
	return _dl_find_object((void *)target, &found) == 0 &&
	       segments_of_found(&found, &module.segments) &&
	       (patch_unwind_entry_at(&module, target - 1, &program) ||
		patch_unwind_entry_at(&module, target, &program));
}

/* It refreshes both sites. */
static bool is_on(struct traced_function *function)
{
	return lttctf_site_is_on(&function->sites[FUNCTION_BEGIN]) |
	       lttctf_site_is_on(&function->sites[FUNCTION_END]);
}

static uint32_t begin_call(struct hook_frame *frame, const struct patch_vectors *vectors)
{
	struct traced_function *function = frame->function;
	uint32_t stub;

	while (function_chain_is_long(frame->return_address)) {
		const struct return_record *last =
			&return_stubs.records[return_stub_at(frame->return_address)];

		frame->return_address = return_target(last);
		record_end(return_function(last), (uintptr_t)&frame->return_address, NULL);
	}
	stub = return_stub_for(function, frame->return_address, false);
	if (!stub && !is_ordinary_caller(frame->return_address)) {
		if (is_on(function) && !atomic_exchange(&function->has_skipped_calls, true))
			skipped_calls_of(function->module, function->name);
		return 0;
	}
	stub = stub ?: return_stub_for(function, frame->return_address, true);
	if (stub)
		record_begin(function, frame, vectors);
	else if (is_on(function))
		count_lost_call(function);
	return stub;
}

static void follow_exception(enum exception_role role, const struct hook_frame *frame)
{
	static LTTCTF_THREAD_LOCAL const void *thrown_from;

	if (role == EXCEPTION_CATCHES)
		jumps_record_catch(frame->stack_arguments, thrown_from);
	thrown_from = role == EXCEPTION_THROWS ? &frame->return_address : NULL;
}

static __attribute__((noinline)) void record_entry(struct hook_frame *frame,
						   const struct patch_vectors *vectors)
{
	struct traced_function *function = frame->function;
	struct nesting outer = enter(frame);
	uint32_t stub = 0;

	if (event_is_muted || is_shims_call(function, frame->return_address, outer))
		goto leave;
	if (function->exception_role)
		follow_exception(function->exception_role, frame);
	if (!function->is_chosen)
		goto leave;
	if (outer.depth < MAX_NESTING)
		stub = begin_call(frame, vectors);
	else
		count_lost_call(function);
leave:
	frame->next = stub ? return_stub_code(stub) : 0;
	nesting = outer;
}

static __attribute__((noinline)) void record_exit(struct hook_frame *frame,
						  const struct patch_vectors *vectors)
{
	const struct call_function *prototype = frame->function->prototype;
	bool is_float = prototype && (prototype->result_type == LTTCTF_TYPE_FLOAT ||
				      prototype->result_type == LTTCTF_TYPE_DOUBLE);
	struct nesting outer = enter(frame);

	record_end(frame->function, (uintptr_t)&frame->return_address,
		   is_float ? vectors->xmm[0] : &frame->rax);
	nesting = outer;
}

WITHOUT_TLS void function_record_entry(void *frame, const struct patch_vectors *vectors)
{
	if (THREAD_IS_FOREIGN())
		((struct hook_frame *)frame)->next = 0;
	else
		record_entry(frame, vectors);
}

WITHOUT_TLS void function_record_exit(void *frame, const struct patch_vectors *vectors)
{
	if (!THREAD_IS_FOREIGN())
		record_exit(frame, vectors);
}
