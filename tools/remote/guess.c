#include "tools/remote/guess.h"

#define WORD 8

static bool step_by_frame_pointer(struct remote_frame *frame)
{
	struct remote_registers *registers = &frame->registers;
	uint64_t fp = registers->values[REMOTE_FP];
	uint64_t saved, pc;

	if (!remote_register_is_known(registers, REMOTE_FP) || fp % WORD ||
	    fp < registers->values[REMOTE_SP] || !frame_load(frame, fp, &saved) ||
	    !frame_load(frame, fp + WORD, &pc) || !remote_is_code(frame->space, pc))
		return false;
	registers->known = 0;
	remote_register_set(registers, REMOTE_FP, saved);
	remote_register_set(registers, REMOTE_SP, fp + 2 * WORD);
	remote_register_set(registers, REMOTE_PC, pc);
	return true;
}

#ifdef __x86_64__
#define MAX_PROLOGUE_SIZE 64
#define MAX_SEARCHED_BYTES (256 << 10)
#define LONGEST_CALL 7
#define STACK_ALIGNMENT 16

enum call { NO_CALL, DIRECT_CALL, INDIRECT_CALL };

static bool read_code(const struct remote_space *space, uint64_t address, void *to, size_t size)
{
	const struct remote_module *module;

	return remote_code_at(space, address, &module) && module && module->file &&
	       remote_file_read(module->file, address - module->base, to, size);
}

static bool starts_with(const uint8_t *code, const char *bytes)
{
	return memcmp(code, bytes, strlen(bytes)) == 0;
}

static size_t skip_endbr(const uint8_t *code)
{
	return starts_with(code, "\xf3\x0f\x1e\xfa") ? 4 : 0;
}

static bool is_plt_stub(const struct remote_space *space, uint64_t address)
{
	uint8_t code[8];

	return read_code(space, address, code, sizeof(code)) &&
	       (starts_with(code + skip_endbr(code), "\xff\x25") ||
		starts_with(code + skip_endbr(code), "\xf2\xff\x25"));
}

/* The length of `call *OPERAND`, from its ModRM byte and the one after. */
static size_t indirect_call_length(uint8_t modrm, uint8_t sib)
{
	int mode = modrm >> 6, operand = modrm & 7;
	bool has_sib = mode != 3 && operand == 4;

	if (mode == 2 || (mode == 0 && (has_sib ? sib & 7 : operand) == 5))
		return 6 + has_sib;
	return 2 + has_sib + (mode == 1);
}

/* What kind of call would return to this address. One through the PLT counts as indirect. */
static enum call call_before(const struct remote_space *space, uint64_t address, uint64_t *target)
{
	uint8_t code[LONGEST_CALL + 1] = { 0 };
	int32_t distance;

	if (!read_code(space, address - LONGEST_CALL, code, LONGEST_CALL))
		return NO_CALL;
	memcpy(&distance, code + LONGEST_CALL - 4, sizeof(distance));
	*target = address + (uint64_t)(int64_t)distance;
	if (code[LONGEST_CALL - 5] == 0xe8 && remote_is_code(space, *target))
		return is_plt_stub(space, *target) ? INDIRECT_CALL : DIRECT_CALL;
	for (size_t length = 2; length <= LONGEST_CALL; length++) {
		const uint8_t *call = code + LONGEST_CALL - length;

		if (call[0] == 0xff && (call[1] >> 3 & 7) == 2 &&
		    indirect_call_length(call[1], call[2]) == length)
			return INDIRECT_CALL;
	}
	return NO_CALL;
}

/* How far the usual start of a function moves the stack pointer below the frame pointer, or -1. */
static int64_t size_of_locals(const struct remote_space *space, uint64_t function)
{
	uint8_t code[MAX_PROLOGUE_SIZE + 8] = { 0 };
	bool has_frame = false;
	int64_t size = 0;

	/* The function may be the last of its segment. */
	for (size_t length = MAX_PROLOGUE_SIZE;
	     length && !read_code(space, function, code, length);)
		length /= 2;
	for (size_t at = skip_endbr(code); at < MAX_PROLOGUE_SIZE;) {
		const uint8_t *next = code + at;
		size_t prefix = (next[0] & 0xf0) == 0x40;
		int32_t number;

		memcpy(&number, next + 3, sizeof(number));
		if (starts_with(next, "\x48\x89\xe5")) { /* mov %rsp, %rbp */
			has_frame = true;
			at += 3;
		} else if ((next[prefix] & 0xf8) == 0x50) { /* push */
			size += has_frame ? WORD : 0;
			at += prefix + 1;
		} else if ((next[prefix] == 0x89 || next[prefix] == 0x31) &&
			   next[prefix + 1] >= 0xc0) {
			at += prefix + 2; /* mov or xor of two registers */
		} else if (starts_with(next, "\x48\x81\xec")) { /* sub $N, %rsp */
			size += (uint32_t)number;
			break;
		} else if (starts_with(next, "\x48\x83\xec") ||
			   starts_with(next, "\x48\x83\xc4\x80")) {
			size += next[3]; /* the second adds -128 */
			break;
		} else {
			break;
		}
	}
	return has_frame ? size : -1;
}

/*
 * The locals may hold return addresses of calls that are long over. So a call to an unknown place
 * counts only just where the prologue says. Further up, as after alloca(), it must name the
 * function.
 */
bool guess_frame_pointer(struct remote_frame *frame)
{
	uint64_t function = frame->module->base + frame->rule.function_start;
	int64_t size = size_of_locals(frame->space, function);
	uint64_t first = frame->registers.values[REMOTE_SP] + (size < 0 ? 0 : (uint64_t)size);
	uint64_t pc, target;

	for (uint64_t fp = first;
	     fp - first < MAX_SEARCHED_BYTES && frame_load(frame, fp + WORD, &pc); fp += WORD) {
		enum call call =
			fp % STACK_ALIGNMENT ? NO_CALL : call_before(frame->space, pc, &target);

		if (call == DIRECT_CALL ? target == function :
					  call == INDIRECT_CALL && fp == first && size >= 0) {
			remote_register_set(&frame->registers, REMOTE_FP, fp);
			return true;
		}
	}
	return false;
}

/* Some linkers give the PLT no rules, and assembly code often has neither rules nor a frame. */
static bool step_from_leaf(struct remote_frame *frame)
{
	uint64_t sp = frame->registers.values[REMOTE_SP];
	uint64_t pc, target;

	if (!frame->is_exact || !frame->module || frame->rule.function_start ||
	    !frame_load(frame, sp, &pc) || call_before(frame->space, pc, &target) == NO_CALL)
		return false;
	remote_register_set(&frame->registers, REMOTE_SP, sp + WORD);
	remote_register_set(&frame->registers, REMOTE_PC, pc);
	return true;
}

bool guess_step(struct remote_frame *frame)
{
	return step_from_leaf(frame) || step_by_frame_pointer(frame);
}
#else
bool guess_frame_pointer(struct remote_frame *frame)
{
	(void)frame;
	return false;
}

bool guess_step(struct remote_frame *frame)
{
	return step_by_frame_pointer(frame);
}
#endif
