/* @functions: longjmp() and catch, which leave functions without their exits. */
#ifndef LTTCTF_PRELOAD_WRAPPERS_JUMPS_H
#define LTTCTF_PRELOAD_WRAPPERS_JUMPS_H

#include <link.h>

#define BEGIN_CATCH "__cxa_begin_catch"

/* For --function: records each longjmp() from now on. */
void jumps_follow(void);

/* `from` is the stack pointer at the throw, or NULL if that is not known. */
void jumps_record_catch(const void *stack_pointer, const void *from);

/* The module that holds this address is about to run its constructors. */
void jumps_on_module_init(void *address);

/* For a late shim. What is to stand in for a function that the module calls, or NULL. */
void *jumps_hook_for(const struct link_map *module, const char *name, void *function);

#endif
