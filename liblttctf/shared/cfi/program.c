#include "liblttctf/shared/cfi/program.h"

#ifdef __x86_64__
enum { BX_REGISTER = 3, FP_REGISTER = 6, SP_REGISTER = 7 };
#else
enum { BX_REGISTER = 19, FP_REGISTER = 29, SP_REGISTER = 31 };
#endif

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

static uint64_t read_unsigned(struct cfi_machine *machine)
{
	return cfi_read_leb128(machine->reader, false);
}

static int32_t read_factored(struct cfi_machine *machine, bool is_signed)
{
	return (int32_t)(cfi_read_leb128(machine->reader, is_signed) *
			 (uint64_t)machine->program.data_factor);
}

/* Returns NULL for a register that no rule needs. */
static struct cfi_place *place_of(const struct cfi_machine *machine, struct cfi_state *state,
				  uint64_t number)
{
	if (number == machine->program.return_register)
		return &state->return_address;
	if (number == FP_REGISTER)
		return &state->fp;
	return number == BX_REGISTER ? &state->bx : NULL;
}

static void set_place(struct cfi_machine *machine, uint64_t number, struct cfi_place place)
{
	struct cfi_place *target = place_of(machine, &machine->state, number);

	if (target)
		*target = place;
}

static void save_at_offset(struct cfi_machine *machine, uint64_t number, bool is_signed)
{
	set_place(machine, number,
		  (struct cfi_place){ AT_CFA_OFFSET, read_factored(machine, is_signed) });
}

static void restore(struct cfi_machine *machine, uint64_t number)
{
	const struct cfi_place *initial = place_of(machine, &machine->initial, number);

	if (initial)
		set_place(machine, number, *initial);
}

static void set_cfa_register(struct cfi_machine *machine)
{
	uint64_t number = read_unsigned(machine);

	if (number == SP_REGISTER)
		machine->state.cfa_kind = FRAME_FROM_SP;
	else if (number == BX_REGISTER)
		machine->state.cfa_kind = FRAME_FROM_BX;
	else
		machine->state.cfa_kind = number == FP_REGISTER ? FRAME_FROM_FP : FRAME_UNKNOWN;
}

/* The only expressions that we know are the two that gcc writes for a realigned stack. */
static void set_cfa_expression(struct cfi_machine *machine)
{
	struct cfi_reader expression = cfi_read_block(machine->reader, read_unsigned(machine));
	bool is_known = cfi_read_bytes(&expression, 1) == OP_FP_PLUS;

	machine->state.cfa_offset = (int32_t)cfi_read_leb128(&expression, true);
	is_known &= cfi_read_bytes(&expression, 1) == OP_DEREFERENCE;
	machine->state.cfa_kind =
		is_known && expression.at == expression.end ? FRAME_REALIGNED : FRAME_UNKNOWN;
}

static void save_at_expression(struct cfi_machine *machine, bool gives_address)
{
	uint64_t number = read_unsigned(machine);
	struct cfi_reader expression = cfi_read_block(machine->reader, read_unsigned(machine));
	bool is_known = gives_address && cfi_read_bytes(&expression, 2) == OP_FP_PLUS &&
			expression.at == expression.end;

	set_place(machine, number, (struct cfi_place){ is_known ? AT_FP : ELSEWHERE, 0 });
}

static bool run_extended(struct cfi_machine *machine, enum operation operation)
{
	struct cfi_state *state = &machine->state;

	switch (operation) {
	case NOP:
	case TOGGLE_RETURN_SIGNING:
		return true;
	case ADVANCE_1:
	case ADVANCE_2:
	case ADVANCE_4:
		machine->location +=
			cfi_read_bytes(machine->reader, 1U << (operation - ADVANCE_1)) *
			machine->program.code_factor;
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
			  (struct cfi_place){ operation == UNDEFINED ? NOWHERE : UNCHANGED, 0 });
		return true;
	case IN_REGISTER:
	case VALUE_OFFSET:
	case VALUE_OFFSET_SIGNED:
		set_place(machine, read_unsigned(machine), (struct cfi_place){ ELSEWHERE, 0 });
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

static bool run(struct cfi_machine *machine, struct cfi_reader *reader, uintptr_t pc)
{
	machine->reader = reader;
	while (reader->at < reader->end && !reader->failed && machine->location <= pc) {
		uint8_t code = cfi_read_bytes(reader, 1);
		uint8_t operand = code & 0x3f;

		if (code - operand == ADVANCE)
			machine->location += operand * machine->program.code_factor;
		else if (code - operand == OFFSET)
			save_at_offset(machine, operand, false);
		else if (code - operand == RESTORE)
			restore(machine, operand);
		else if (!run_extended(machine, code))
			return false;
	}
	return !reader->failed;
}

static bool is_saved_within(struct cfi_place place, unsigned int bits)
{
	return place.kind == AT_CFA_OFFSET && place.offset >= -(1 << (bits - 1)) &&
	       place.offset < 1 << (bits - 1);
}

static int8_t bx_offset_of(struct cfi_place bx)
{
	if (bx.kind == UNCHANGED)
		return 0;
	return (int8_t)(is_saved_within(bx, 8) ? bx.offset : BX_IS_LOST);
}

static struct frame_rule rule_of(const struct cfi_state *state)
{
	bool is_realigned = state->cfa_kind == FRAME_REALIGNED;
	bool fp_is_known = is_realigned ?
				   state->fp.kind == AT_FP :
				   state->fp.kind == UNCHANGED || state->fp.kind == AT_CFA_OFFSET;

	if (state->return_address.kind == NOWHERE)
		return (struct frame_rule){ .kind = FRAME_OUTERMOST };
	if (!is_saved_within(state->return_address, RETURN_OFFSET_BITS) || !fp_is_known)
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	return (struct frame_rule){ state->cfa_offset, state->return_address.offset,
				    state->fp.offset, bx_offset_of(state->bx), state->cfa_kind };
}

struct frame_rule cfi_program_run(struct cfi_machine *machine, uintptr_t pc)
{
	if (pc - machine->program.function_start >= machine->program.function_size)
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	if (machine->program.is_signal_frame)
		return (struct frame_rule){ .kind = FRAME_SIGNAL };
	machine->location = machine->program.function_start;
	machine->initial = machine->state = (struct cfi_state){ .cfa_kind = FRAME_UNKNOWN };
	machine->remembered_count = 0;
	if (!run(machine, &machine->program.common, pc))
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	machine->initial = machine->state;
	if (!run(machine, &machine->program.own, pc))
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	return rule_of(&machine->state);
}
