#include "preload/stacks/cfi-program.h"

#ifdef __x86_64__
enum { FP_REGISTER = 6, SP_REGISTER = 7 };
#else
enum { FP_REGISTER = 29, SP_REGISTER = 31 };
#endif

/* Compilers remember one state at a time. */
#define MAX_REMEMBERED 4

enum operation {
	NOP = 0x00,
	ADVANCE_1 = 0x02,
	ADVANCE_2 = 0x03,
	ADVANCE_4 = 0x04,
	OFFSET_EXTENDED = 0x05,
	RESTORE_EXTENDED = 0x06,
	UNDEFINED = 0x07,
	SAME_VALUE = 0x08,
	IN_REGISTER = 0x09,
	REMEMBER_STATE = 0x0a,
	RESTORE_STATE = 0x0b,
	DEFINE_CFA = 0x0c,
	DEFINE_CFA_REGISTER = 0x0d,
	DEFINE_CFA_OFFSET = 0x0e,
	DEFINE_CFA_EXPRESSION = 0x0f,
	EXPRESSION = 0x10,
	OFFSET_EXTENDED_SIGNED = 0x11,
	DEFINE_CFA_SIGNED = 0x12,
	DEFINE_CFA_OFFSET_SIGNED = 0x13,
	VALUE_OFFSET = 0x14,
	VALUE_OFFSET_SIGNED = 0x15,
	VALUE_EXPRESSION = 0x16,
	TOGGLE_RETURN_SIGNING = 0x2d,
	ARGUMENTS_SIZE = 0x2e,
	/* These three have an operand in the low six bits. */
	ADVANCE = 0x40,
	OFFSET = 0x80,
	RESTORE = 0xc0,
};

enum { OP_DEREFERENCE = 0x06, OP_FP_PLUS = 0x70 + FP_REGISTER };

struct place {
	enum { UNCHANGED, NOWHERE, AT_CFA_OFFSET, AT_FP, ELSEWHERE } kind;
	int32_t offset;
};

struct state {
	enum frame_kind cfa_kind;
	int32_t cfa_offset;
	struct place fp;
	struct place return_address;
};

struct machine {
	const struct cfi_program *program;
	struct cfi_reader *reader;
	uintptr_t location;
	struct state state;
	struct state initial;
	struct state remembered[MAX_REMEMBERED];
	unsigned int remembered_count;
};

static uint64_t read_unsigned(struct machine *machine)
{
	return cfi_read_leb128(machine->reader, false);
}

static int32_t read_factored(struct machine *machine, bool is_signed)
{
	return (int32_t)(cfi_read_leb128(machine->reader, is_signed) *
			 (uint64_t)machine->program->data_factor);
}

static void set_place(struct machine *machine, uint64_t number, struct place place)
{
	if (number == FP_REGISTER)
		machine->state.fp = place;
	else if (number == machine->program->return_register)
		machine->state.return_address = place;
}

static void save_at_offset(struct machine *machine, uint64_t number, bool is_signed)
{
	set_place(machine, number,
		  (struct place){ AT_CFA_OFFSET, read_factored(machine, is_signed) });
}

static void restore(struct machine *machine, uint64_t number)
{
	set_place(machine, number,
		  number == FP_REGISTER ? machine->initial.fp : machine->initial.return_address);
}

static void set_cfa_register(struct machine *machine)
{
	uint64_t number = read_unsigned(machine);

	if (number == SP_REGISTER)
		machine->state.cfa_kind = FRAME_FROM_SP;
	else
		machine->state.cfa_kind = number == FP_REGISTER ? FRAME_FROM_FP : FRAME_UNKNOWN;
}

/* The only expressions that we know are the two that gcc writes for a realigned stack. */
static void set_cfa_expression(struct machine *machine)
{
	struct cfi_reader expression = cfi_read_block(machine->reader, read_unsigned(machine));
	bool is_known = cfi_read_bytes(&expression, 1) == OP_FP_PLUS;

	machine->state.cfa_offset = (int32_t)cfi_read_leb128(&expression, true);
	is_known &= cfi_read_bytes(&expression, 1) == OP_DEREFERENCE;
	machine->state.cfa_kind =
		is_known && expression.at == expression.end ? FRAME_REALIGNED : FRAME_UNKNOWN;
}

static void save_at_expression(struct machine *machine, bool gives_address)
{
	uint64_t number = read_unsigned(machine);
	struct cfi_reader expression = cfi_read_block(machine->reader, read_unsigned(machine));
	bool is_known = gives_address && cfi_read_bytes(&expression, 2) == OP_FP_PLUS &&
			expression.at == expression.end;

	set_place(machine, number, (struct place){ is_known ? AT_FP : ELSEWHERE, 0 });
}

static bool run_extended(struct machine *machine, enum operation operation)
{
	struct state *state = &machine->state;

	switch (operation) {
	case NOP:
	case TOGGLE_RETURN_SIGNING:
		return true;
	case ADVANCE_1:
	case ADVANCE_2:
	case ADVANCE_4:
		machine->location +=
			cfi_read_bytes(machine->reader, 1U << (operation - ADVANCE_1)) *
			machine->program->code_factor;
		return true;
	case OFFSET_EXTENDED:
	case OFFSET_EXTENDED_SIGNED:
		save_at_offset(machine, read_unsigned(machine),
			       operation == OFFSET_EXTENDED_SIGNED);
		return true;
	case RESTORE_EXTENDED:
		restore(machine, read_unsigned(machine));
		return true;
	case UNDEFINED:
	case SAME_VALUE:
		set_place(machine, read_unsigned(machine),
			  (struct place){ operation == UNDEFINED ? NOWHERE : UNCHANGED, 0 });
		return true;
	case IN_REGISTER:
	case VALUE_OFFSET:
	case VALUE_OFFSET_SIGNED:
		set_place(machine, read_unsigned(machine), (struct place){ ELSEWHERE, 0 });
		read_unsigned(machine);
		return true;
	case EXPRESSION:
	case VALUE_EXPRESSION:
		save_at_expression(machine, operation == EXPRESSION);
		return true;
	case REMEMBER_STATE:
		if (machine->remembered_count == MAX_REMEMBERED)
			return false;
		machine->remembered[machine->remembered_count++] = *state;
		return true;
	case RESTORE_STATE:
		if (!machine->remembered_count)
			return false;
		*state = machine->remembered[--machine->remembered_count];
		return true;
	case DEFINE_CFA_REGISTER:
		set_cfa_register(machine);
		return true;
	case DEFINE_CFA:
		set_cfa_register(machine);
		__attribute__((fallthrough));
	case DEFINE_CFA_OFFSET:
		state->cfa_offset = (int32_t)read_unsigned(machine);
		return true;
	case DEFINE_CFA_SIGNED:
		set_cfa_register(machine);
		__attribute__((fallthrough));
	case DEFINE_CFA_OFFSET_SIGNED:
		state->cfa_offset = read_factored(machine, true);
		return true;
	case DEFINE_CFA_EXPRESSION:
		set_cfa_expression(machine);
		return true;
	case ARGUMENTS_SIZE:
		read_unsigned(machine);
		return true;
	default:
		return false;
	}
}

static bool run(struct machine *machine, struct cfi_reader *reader, uintptr_t pc)
{
	machine->reader = reader;
	while (reader->at < reader->end && !reader->failed && machine->location <= pc) {
		uint8_t code = cfi_read_bytes(reader, 1);
		uint8_t operand = code & 0x3f;

		if (code - operand == ADVANCE)
			machine->location += operand * machine->program->code_factor;
		else if (code - operand == OFFSET)
			save_at_offset(machine, operand, false);
		else if (code - operand == RESTORE)
			restore(machine, operand);
		else if (!run_extended(machine, code))
			return false;
	}
	return !reader->failed;
}

static struct frame_rule rule_of(const struct state *state)
{
	bool is_realigned = state->cfa_kind == FRAME_REALIGNED;
	bool fp_is_known = is_realigned ?
				   state->fp.kind == AT_FP :
				   state->fp.kind == UNCHANGED || state->fp.kind == AT_CFA_OFFSET;

	if (state->return_address.kind == NOWHERE)
		return (struct frame_rule){ .kind = FRAME_OUTERMOST };
	if (state->return_address.kind != AT_CFA_OFFSET || !fp_is_known)
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	return (struct frame_rule){ state->cfa_kind, state->cfa_offset,
				    state->return_address.offset, state->fp.offset };
}

struct frame_rule cfi_program_run(struct cfi_program *program, uintptr_t pc)
{
	struct machine machine = { .program = program, .location = program->function_start };

	if (!run(&machine, &program->common, pc))
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	machine.initial = machine.state;
	if (!run(&machine, &program->own, pc))
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	return rule_of(&machine.state);
}
