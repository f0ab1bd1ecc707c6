/*
 * Reads the table of functions that every Go program carries, even a stripped one, in the layout of
 * Go 1.18 and later. Whatever the table says, nothing outside it is read.
 */
#ifndef LTTCTF_REMOTE_GO_TABLE_H
#define LTTCTF_REMOTE_GO_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The second is in position-independent programs. */
#define GO_TABLE_SECTION ".gopclntab"
#define GO_TABLE_RELOCATED_SECTION ".data.rel.ro.gopclntab"

struct go_table {
	const uint8_t *bytes;
	size_t size;
	uint64_t text; /* the address of the .text section */
};

struct go_frame {
	const char *function;
	uint64_t function_start;
	const char *file; /* or NULL */
	unsigned int line;
	int32_t size; /* from the stack pointer to the return address, or -1 */
	bool is_outermost;
	bool switches_stacks;
};

bool go_table_find(const struct go_table *table, uint64_t address, struct go_frame *frame);

#endif
