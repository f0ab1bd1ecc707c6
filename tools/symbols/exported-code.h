/*
 * Tells which exported function of a library a frame stands for, with or without debug data. A
 * function that ends by jumping to another leaves no frame: a stack has __tz_convert in place of
 * localtime, and in a stripped library not even that name. So the jumps are followed.
 */
#ifndef LTTCTF_SYMBOLS_EXPORTED_CODE_H
#define LTTCTF_SYMBOLS_EXPORTED_CODE_H

#include "tools/symbols/types.h"

/* Any number above 0 for a function of interest. Where several share code, the lowest wins. */
typedef unsigned int export_classifier(const char *name);

struct section {
	const unsigned char *bytes;
	uint64_t address;
	size_t size;
};

/* Starts as { 0 }. */
struct exported_code {
	struct function_start *functions; /* all of the library's, by address */
	size_t count;
	struct section text;
	bool is_arm;
};

/* Returns false, and leaves it empty, if the module's own file is not at hand. */
bool exported_code_read(struct exported_code *code, struct module *module,
			export_classifier *classify);

/* The number of the exported functions that have the address, or jump to the one that does; or 0.
 */
unsigned int exported_code_class(const struct exported_code *code, uint64_t address);

/*
 * Whether the frame at this address may have called code from outside the library. It has then
 * called through a pointer, or is no call at all, as when a signal handler returns there.
 */
bool exported_code_may_call_back(const struct exported_code *code, uint64_t address);

void exported_code_free(struct exported_code *code);

/* Where the function that holds the address starts, by the index of the unwind tables; or 0. */
uint64_t function_start_in(const struct binary *binary, uint64_t address);

#endif
