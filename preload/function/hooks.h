/*
 * What runs at a traced function's entry and exit. Every register keeps its value, and so do the
 * flags: a compiler that knows what a function changes may keep anything in the rest.
 */
#ifndef LTTCTF_PRELOAD_FUNCTION_HOOKS_H
#define LTTCTF_PRELOAD_FUNCTION_HOOKS_H

/* Jump to it from a function's start, after pushing the struct traced_function's address. */
void function_entry_hook(void) __attribute__((visibility("hidden")));

/* Return stubs call it. */
void function_exit_hook(void) __attribute__((visibility("hidden")));

#endif
