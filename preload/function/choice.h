/* Applies the patterns and the prototypes of --function to the symbols of one module at a time. */
#ifndef LTTCTF_PRELOAD_FUNCTION_CHOICE_H
#define LTTCTF_PRELOAD_FUNCTION_CHOICE_H

#include "liblttctf/shared/function-pattern.h"
#include "preload/call/function.h"
#include "preload/patch/module.h"

struct choice {
	char name[LTTCTF_FUNCTION_NAME_SIZE];
	const struct call_function *prototype; /* or NULL */
	bool is_named; /* not just by a wildcard */
	bool lacks_values; /* it has a prototype, which the compiler has not kept to */
};

/* Returns whether the recording has any pattern or prototype. */
bool choice_start(void);

/* Returns the most of the module that any of them reaches. */
enum lttctf_function_reach choice_open(const struct patch_module *module);

/* Returns whether the function is chosen. It tells the command which patterns have matched. */
bool choice_make(struct choice *choice, const Elf64_Sym *symbol, const char *name,
		 bool is_exported);

#endif
