/* @functions: longjmp() and catch, which leave functions without their exits. */
#ifndef LTTCTF_PRELOAD_WRAPPERS_JUMPS_H
#define LTTCTF_PRELOAD_WRAPPERS_JUMPS_H

/* The module that holds this address is about to run its constructors. */
void jumps_on_module_init(void *address);

#endif
