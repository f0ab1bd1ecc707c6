/* Records a probe that needs more than the fast path: strings, pointers to check, or conditions. */
#ifndef LTTCTF_PRELOAD_USDT_RECORD_H
#define LTTCTF_PRELOAD_USDT_RECORD_H

#include "preload/patch/vectors.h"
#include "preload/usdt/probe.h"

#define USDT_PAGE 4096

struct usdt_hit {
	struct usdt_probe *probe;
	const uint64_t *registers;
};

/* Set once a span has begun under conditions, since its end must then learn what they said. */
extern atomic_bool usdt_keeps_spans __attribute__((visibility("hidden")));

/* Its context is a struct usdt_hit. */
patch_slow_path usdt_record;

/* The program itself never reads a probe's operand, so it may name what a null pointer leads to. */
static inline bool usdt_is_surely_readable(const struct lttctf_usdt_argument *argument,
					   uint64_t address, const uint64_t *registers)
{
	uint64_t page = registers[LTTCTF_USDT_SP] / USDT_PAGE;

	/* The place of a variable in the module was checked when the probe was patched. */
	if (argument->base == LTTCTF_USDT_NO_REGISTER && argument->index == LTTCTF_USDT_NO_REGISTER)
		return true;
	return address / USDT_PAGE == page && (address + sizeof(uint64_t) - 1) / USDT_PAGE == page;
}

static inline uint64_t usdt_load(const struct lttctf_usdt_argument *argument, uint64_t address)
{
	const struct __attribute__((packed, may_alias)) {
		union {
			uint8_t of_1;
			uint16_t of_2;
			uint32_t of_4;
			uint64_t of_8;
		};
	} *at = (const void *)address;
	unsigned int bytes = lttctf_usdt_bytes(argument);

	return bytes == 8 ? at->of_8 : bytes == 4 ? at->of_4 : bytes == 2 ? at->of_2 : at->of_1;
}

#endif
