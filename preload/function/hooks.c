/* This file is built with -mgeneral-regs-only, and calls nothing but the slow path. */
#include "preload/function/hooks.h"

#include "liblttctf/emit/quick.h"
#include "preload/function/record.h"
#include "preload/function/returns.h"
#include "preload/patch/foreign.h"

static inline __attribute__((always_inline)) bool
record_quickly(const struct traced_function *function, enum function_event event,
	       const struct hook_frame *frame)
{
	const struct lttctf_site *site = &function->sites[event];
	uint64_t id = (uintptr_t)&frame->return_address;
	uint64_t difference;

	if (atomic_load_explicit(&function->needs_slow_path, memory_order_relaxed) ||
	    FOREIGN_THREADS_EXIST())
		return false;
	difference = lttctf_site_peek(site);
	return !difference || (difference >> 32 == 0 &&
			       lttctf_emit_quickly(site, &id, lttctf_site_state(site), false));
}

static inline bool is_off(const struct traced_function *function)
{
	return !function->exception_role && !lttctf_site_peek(&function->sites[FUNCTION_BEGIN]) &&
	       !lttctf_site_peek(&function->sites[FUNCTION_END]);
}

/* Returns whether the function is to be called from the stub in `frame->next`. */
__attribute__((used)) static bool on_entry(struct hook_frame *frame)
{
	struct traced_function *function = frame->function;
	uintptr_t target = frame->return_address;
	uint32_t stub = 0;

	frame->body = function->body;
	if (is_off(function))
		return false;
	if (!function->may_serve_shim && !function->exception_role &&
	    !function_chain_is_long(target))
		stub = return_stub_for(function, target, false);
	if (__builtin_expect(!stub || !record_quickly(function, FUNCTION_BEGIN, frame), 0)) {
		patch_call_keeping_vectors(function_record_entry, frame);
		return frame->next != 0;
	}
	frame->next = return_stub_code(stub);
	return true;
}

__attribute__((used)) static void on_exit_from(struct hook_frame *frame)
{
	const struct return_record *record =
		&return_stubs.records[return_stub_at(frame->return_address)];

	frame->function = return_function(record);
	if (__builtin_expect(!record_quickly(frame->function, FUNCTION_END, frame), 0))
		patch_call_keeping_vectors(function_record_exit, frame);
	frame->next = return_target(record);
}

/* clang-format off */
__asm__(".pushsection .text\n"
	/* These two build and leave a struct hook_frame, up to its `body`. */
	".macro function_save\n"
	"	.irp register, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi\n"
	"	push %\\register\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	.endr\n"
	"	lahf\n"
	"	seto %al\n"
	"	push %rax\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	mov %rsp, %rdi\n"
	".endm\n"
	".macro function_restore and_drop\n"
	"	pop %rax\n"
	"	.cfi_adjust_cfa_offset -8\n"
	"	add $127, %al\n"
	"	sahf\n"
	"	.irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11\n"
	"	pop %\\register\n"
	"	.cfi_adjust_cfa_offset -8\n"
	"	.endr\n"
	"	lea \\and_drop(%rsp), %rsp\n"
	"	.cfi_adjust_cfa_offset -\\and_drop\n"
	".endm\n"

	".balign 16\n"
	".globl function_entry_hook\n"
	".hidden function_entry_hook\n"
	".type function_entry_hook, @function\n"
	"function_entry_hook:\n"
	"	.cfi_startproc\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	endbr64\n"
	"	push %rax\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	function_save\n"
	"	call on_entry\n"
	"	test %al, %al\n"
	"	jz 1f\n"
	"	.cfi_remember_state\n"
	"	function_restore 24\n"
	"	jmp *-16(%rsp)\n" /* to `next`, without the return address */
	"	.cfi_restore_state\n"
	"1:	function_restore 16\n"
	"	jmp *-16(%rsp)\n" /* to `body` */
	"	.cfi_endproc\n"
	".size function_entry_hook, . - function_entry_hook\n"

	".balign 16\n"
	".globl function_exit_hook\n"
	".hidden function_exit_hook\n"
	".type function_exit_hook, @function\n"
	"function_exit_hook:\n"
	"	.cfi_startproc\n"
	"	endbr64\n"
	"	lea -16(%rsp), %rsp\n"
	"	.cfi_adjust_cfa_offset 16\n"
	"	function_save\n"
	"	call on_exit_from\n"
	"	function_restore 16\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size function_exit_hook, . - function_exit_hook\n"
	".popsection\n");
/* clang-format on */
