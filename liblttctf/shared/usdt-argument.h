/* Reads the arguments of a USDT probe, which its note gives as assembler operands: -4@16(%rbx). */
#ifndef LTTCTF_SHARED_USDT_ARGUMENT_H
#define LTTCTF_SHARED_USDT_ARGUMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "liblttctf/shared/descriptor.h"

#define LTTCTF_USDT_MAX_ARGUMENTS LTTCTF_MAX_FIELDS

/* Registers go by their numbers in x86-64's instructions: rax, rcx, rdx, rbx, rsp, rbp and so on.
 */
enum { LTTCTF_USDT_SP = 4, LTTCTF_USDT_REGISTERS = 16, LTTCTF_USDT_NO_REGISTER = 16 };

enum lttctf_usdt_place {
	LTTCTF_USDT_UNKNOWN, /* it cannot be read */
	LTTCTF_USDT_CONSTANT,
	LTTCTF_USDT_REGISTER,
	LTTCTF_USDT_MEMORY,
};

struct lttctf_usdt_argument {
	uint8_t type; /* an enum lttctf_type, or 0 if none fits */
	uint8_t place;
	uint8_t base;
	uint8_t index;
	uint8_t scale;
	uint8_t shift; /* 8 for a register such as ah */
	uint16_t symbol_length;
	const char *symbol; /* or NULL; its address is to be added to `offset` */
	uint64_t offset; /* or the constant */
};

struct lttctf_usdt_arguments {
	unsigned int count;
	struct lttctf_usdt_argument items[LTTCTF_USDT_MAX_ARGUMENTS];
};

/* Takes any text. Fails only if there are too many. Other machines' operands have just a type. */
bool lttctf_usdt_parse_arguments(const char *text, struct lttctf_usdt_arguments *arguments);

static inline unsigned int lttctf_usdt_bytes(const struct lttctf_usdt_argument *argument)
{
	return lttctf_element_bytes(argument->type);
}

/* The argument itself, or its address if it is in memory. */
static inline uint64_t lttctf_usdt_evaluate(const struct lttctf_usdt_argument *argument,
					    const uint64_t registers[LTTCTF_USDT_REGISTERS])
{
	uint64_t value = argument->offset;

	if (argument->base != LTTCTF_USDT_NO_REGISTER)
		value += registers[argument->base] >> argument->shift;
	if (argument->index != LTTCTF_USDT_NO_REGISTER)
		value += registers[argument->index] * argument->scale;
	return value;
}

#endif
