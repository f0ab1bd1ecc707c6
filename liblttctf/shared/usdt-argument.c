#include "liblttctf/shared/usdt-argument.h"

#include <string.h>

#define DIGITS "0123456789"
#define SYMBOL_START "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_."
#define LONGEST_REGISTER 4

/* The names of each register, with a space before each. Only the first can be in an address. */
static const char register_names[LTTCTF_USDT_REGISTERS][21] = {
	" rax eax ax al ",	" rcx ecx cx cl ",	" rdx edx dx dl ",
	" rbx ebx bx bl ",	" rsp esp sp spl ",	" rbp ebp bp bpl ",
	" rsi esi si sil ",	" rdi edi di dil ",	" r8 r8d r8w r8b ",
	" r9 r9d r9w r9b ",	" r10 r10d r10w r10b ", " r11 r11d r11w r11b ",
	" r12 r12d r12w r12b ", " r13 r13d r13w r13b ", " r14 r14d r14w r14b ",
	" r15 r15d r15w r15b ",
};

static bool skip(const char **at, const char *text)
{
	bool is_there = strncmp(*at, text, strlen(text)) == 0;

	*at += is_there ? strlen(text) : 0;
	return is_there;
}

/* Decimal, octal or hexadecimal, as for the assembler. strtoull() would set errno. */
static bool read_number(const char **at, uint64_t *number)
{
	unsigned int base = skip(at, "0x") ? 16 : **at == '0' ? 8 : 10;
	const char *first = *at;

	for (*number = 0;; ++*at) {
		unsigned int letter = (unsigned char)(**at | 0x20) - 'a';
		unsigned int digit = letter < 6 ? letter + 10 : (unsigned int)(**at - '0');

		if (digit >= base || (digit >= 10 && letter >= 6))
			return *at > first;
		if (__builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit, number))
			return false;
	}
}

static uint8_t read_type(const char **at)
{
	const char *next = *at;
	bool is_signed = skip(&next, "-");
	bool is_float;
	uint64_t size;

	/* The first version of the format had no sizes. */
	if (!read_number(&next, &size) || (!(is_float = skip(&next, "f@")) && !skip(&next, "@")))
		return LTTCTF_INTEGER_TYPE_(8, false);
	*at = next;
	if (is_float)
		return size == 4 ? LTTCTF_TYPE_FLOAT : size == 8 ? LTTCTF_TYPE_DOUBLE : 0;
	if (size != 1 && size != 2 && size != 4 && size != 8)
		return 0;
	return LTTCTF_INTEGER_TYPE_(size, is_signed);
}

static bool read_register(const char **at, uint8_t *number, bool is_in_address)
{
	char word[LONGEST_REGISTER + 3] = " ";
	size_t length = skip(at, "%") ? strspn(*at, SYMBOL_START DIGITS) : 0;

	if (!length || length > LONGEST_REGISTER)
		return false;
	memcpy(word + 1, *at, length);
	word[length + 1] = ' ';
	*at += length;
	for (*number = 0; *number < LTTCTF_USDT_REGISTERS; ++*number) {
		const char *found = strstr(register_names[*number], word);

		if (found)
			return !is_in_address || found == register_names[*number];
	}
	return false;
}

static bool read_high_byte(const char **at, struct lttctf_usdt_argument *argument)
{
	static const char names[][4] = { "%ah", "%ch", "%dh", "%bh" };

	for (uint8_t i = 0; i < 4; i++) {
		if (skip(at, names[i])) {
			argument->base = i;
			argument->shift = 8;
			return true;
		}
	}
	return false;
}

/* Numbers and at most one symbol, as in 40+stats. */
static bool read_sum(const char **at, struct lttctf_usdt_argument *argument)
{
	bool is_negative = skip(at, "-");

	do {
		size_t length =
			strspn(*at, SYMBOL_START) ? strspn(*at, SYMBOL_START DIGITS "$") : 0;
		uint64_t number = 0;

		if (length ? is_negative || argument->symbol || length > UINT16_MAX :
			     !read_number(at, &number))
			return false;
		if (length) {
			argument->symbol = *at;
			argument->symbol_length = length;
		}
		*at += length;
		argument->offset += is_negative ? -number : number;
	} while ((is_negative = skip(at, "-")) || skip(at, "+"));
	return true;
}

static bool read_address(const char **at, struct lttctf_usdt_argument *argument)
{
	uint64_t scale = 1;

	if (**at != '(' && !read_sum(at, argument))
		return false;
	if (skip(at, "(%rip)"))
		return argument->symbol;
	/* Other machines write a constant as a bare number, and a register as a bare word. */
	if (!skip(at, "("))
		return false;
	if (**at != ',' && !read_register(at, &argument->base, true))
		return false;
	if (skip(at, ",") && (!read_register(at, &argument->index, true) ||
			      (skip(at, ",") && !read_number(at, &scale))))
		return false;
	argument->scale = scale;
	return (scale == 1 || scale == 2 || scale == 4 || scale == 8) && skip(at, ")");
}

static enum lttctf_usdt_place read_operand(const char **at, struct lttctf_usdt_argument *argument)
{
	if (skip(at, "$"))
		return read_sum(at, argument) ? LTTCTF_USDT_CONSTANT : LTTCTF_USDT_UNKNOWN;
	if (**at != '%')
		return read_address(at, argument) ? LTTCTF_USDT_MEMORY : LTTCTF_USDT_UNKNOWN;
	return read_high_byte(at, argument) || read_register(at, &argument->base, false) ?
		       LTTCTF_USDT_REGISTER :
		       LTTCTF_USDT_UNKNOWN;
}

/* AArch64 has spaces within its brackets. */
static const char *end_of_argument(const char *at)
{
	for (bool is_in_brackets = false; *at && (*at != ' ' || is_in_brackets); at++)
		is_in_brackets = *at == '[' || (is_in_brackets && *at != ']');
	return at;
}

bool lttctf_usdt_parse_arguments(const char *text, struct lttctf_usdt_arguments *arguments)
{
	for (arguments->count = 0; *(text += strspn(text, " ")); arguments->count++) {
		struct lttctf_usdt_argument *argument = &arguments->items[arguments->count];
		const char *end = end_of_argument(text);

		if (arguments->count == LTTCTF_USDT_MAX_ARGUMENTS)
			return false;
		*argument = (struct lttctf_usdt_argument){ .type = read_type(&text),
							   .base = LTTCTF_USDT_NO_REGISTER,
							   .index = LTTCTF_USDT_NO_REGISTER };
		argument->place = read_operand(&text, argument);
		if (text != end || !argument->type)
			argument->place = LTTCTF_USDT_UNKNOWN;
		text = end;
	}
	return true;
}
