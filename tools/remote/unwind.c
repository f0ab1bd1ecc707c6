#include "tools/remote/unwind.h"

#include <ucontext.h>

#include "tools/remote/guess.h"
#include "tools/remote/libunwind.h"
#include "tools/remote/stubs.h"

#define BIT(number) (UINT64_C(1) << (number))
/* On aarch64 the bits above these may hold a signature. */
#define ADDRESS_MASK (BIT(48) - 1)

static void restore(struct remote_frame *frame, int number, uint64_t address)
{
	/* After a pop, a rule may still give the old place, which is outside a copy of the stack.
	 */
	if (address < frame->registers.values[REMOTE_SP] && frame->is_exact)
		return;
	if (frame_load(frame, address, &frame->registers.values[number]))
		frame->registers.known |= BIT(number);
	else
		frame->registers.known &= ~BIT(number);
}

static bool step_by_rule(struct remote_frame *frame)
{
	struct remote_registers *registers = &frame->registers;
	const struct frame_rule *rule = &frame->rule.frame;
	int base = rule->kind == FRAME_FROM_SP ? REMOTE_SP :
		   rule->kind == FRAME_FROM_BX ? REMOTE_BX :
						 REMOTE_FP;
	uint64_t cfa = registers->values[base] + (uint64_t)(int64_t)rule->cfa_offset;
	uint64_t pc;

	if (!remote_register_is_known(registers, base) ||
	    (rule->kind == FRAME_REALIGNED && !frame_load(frame, cfa, &cfa)) ||
	    cfa <= registers->values[REMOTE_SP] ||
	    !frame_load(frame, cfa + rule->return_offset, &pc))
		return false;
	registers->known &= BIT(REMOTE_SP) | BIT(REMOTE_PC) | BIT(REMOTE_FP) | BIT(REMOTE_BX);
	if (rule->kind == FRAME_REALIGNED)
		restore(frame, REMOTE_FP, registers->values[REMOTE_FP]);
	else if (rule->fp_offset)
		restore(frame, REMOTE_FP, cfa + rule->fp_offset);
	if (rule->bx_offset == BX_IS_LOST)
		registers->known &= ~BIT(REMOTE_BX);
	else if (rule->bx_offset)
		restore(frame, REMOTE_BX, cfa + rule->bx_offset);
	registers->values[REMOTE_SP] = cfa;
	registers->values[REMOTE_PC] = pc;
	return true;
}

static bool step_over_signal(struct remote_frame *frame)
{
#ifdef __x86_64__
	static const int places[REMOTE_REGISTER_COUNT] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,	 REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP
	};
	uint64_t saved =
		frame->registers.values[REMOTE_SP] + offsetof(ucontext_t, uc_mcontext.gregs);

	for (int i = 0; i < REMOTE_REGISTER_COUNT; i++) {
		uint64_t value;

		if (!frame_load(frame, saved + places[i] * sizeof(greg_t), &value))
			return false;
		remote_register_set(&frame->registers, i, value);
	}
	return true;
#else
	return libunwind_step(frame);
#endif
}

/* The cached rules follow only three registers. With `is_thorough`, libunwind follows them all. */
static bool step(struct remote_frame *frame, bool is_thorough, struct remote_stack *stack)
{
	enum frame_kind kind = frame->rule.frame.kind;

	if (kind == FRAME_SIGNAL) {
		stack->has_signal_frame = true;
		return step_over_signal(frame);
	}
	if (kind == FRAME_FROM_FP && !remote_register_is_known(&frame->registers, REMOTE_FP))
		stack->has_guess |= guess_frame_pointer(frame);
	if ((is_thorough || kind == FRAME_UNKNOWN) && libunwind_step(frame))
		return true;
	if (kind != FRAME_UNKNOWN)
		return step_by_rule(frame);
	if (frame->rule.entry || !guess_step(frame))
		return false;
	stack->has_guess = true;
	return true;
}

static void add_to_hash(uint64_t hash[2], uint64_t address, uint64_t code)
{
	uint64_t first = (hash[0] ^ address ^ code << 40) * UINT64_C(0x9e3779b97f4a7c15);
	uint64_t second = (hash[1] + address + code) * UINT64_C(0xd6e8feb86659fd93);

	hash[0] = first ^ first >> 32;
	hash[1] = second ^ second >> 29;
}

/* Returns whether it stopped at a frame that may need a register which the cached rules lost. */
static bool walk(struct remote_frame frame, bool is_thorough, struct remote_stack *stack)
{
	stack->count = 0;
	stack->is_complete = stack->has_signal_frame = stack->has_guess = false;
	stack->hash[0] = stack->hash[1] = stack->callers_hash[0] = stack->callers_hash[1] = 1;
	while (stack->count < REMOTE_MAX_FRAMES) {
		uint64_t address = frame_address(&frame);
		bool is_code = remote_code_at(frame.space, address, &frame.module);
		const struct remote_module *module = frame.module;

		if (!module) {
			if (!remote_leave_stub(&frame)) {
				add_to_hash(stack->hash, address, 0);
				if (!stack->count)
					stack->frames[stack->count++] = address + 1;
				break;
			}
			address = frame_address(&frame);
			is_code = remote_code_at(frame.space, address, &frame.module);
			module = frame.module;
		}
		/* During an exec, the registers are still those of the program that has gone. */
		if (!is_code && (!frame.is_exact || !frame.memory->pid))
			break;
		add_to_hash(stack->count ? stack->callers_hash : stack->hash, address,
			    module ? module->serial :
				     remote_jit_note(remote_space_jit(frame.space), address));
		stack->frames[stack->count++] = address + 1;
		frame.rule = module && module->file ?
				     rule_at(module->file, address - module->base) :
				     (struct rule){ 0 };
		stack->is_complete = frame.rule.frame.kind == FRAME_OUTERMOST;
		if (stack->is_complete)
			break;
		if (!step(&frame, is_thorough, stack))
			return frame.rule.entry && frame.rule.frame.kind == FRAME_UNKNOWN &&
			       !frame.is_exact;
		frame.is_exact = frame.rule.frame.kind == FRAME_SIGNAL;
#ifdef __aarch64__
		frame.registers.values[REMOTE_PC] &= ADDRESS_MASK;
#endif
	}
	return false;
}

void remote_unwind(struct remote_space *space, const struct remote_registers *registers,
		   const void *copy, size_t size, struct remote_stack *stack)
{
	struct stack_memory memory = { copy ? 0 : remote_space_pid(space), copy,
				       registers->values[REMOTE_SP], copy ? size : 0 };
	struct remote_frame frame = { space, &memory, *registers, .is_exact = true };

	if (walk(frame, false, stack))
		walk(frame, true, stack);
	add_to_hash(stack->callers_hash, stack->is_complete, 0);
	add_to_hash(stack->hash, stack->callers_hash[0], stack->callers_hash[1]);
}
