/* Keeps a program from finding the wrapper of a function that its glibc is too old to have. */
#ifndef LTTCTF_PRELOAD_ELF_ABSENT_FUNCTIONS_H
#define LTTCTF_PRELOAD_ELF_ABSENT_FUNCTIONS_H

/*
 * Hides those wrappers from dlsym() and from later modules, and empties the weak references that
 * are bound to them already. Only the first call does anything. It must precede every constructor.
 */
void absent_functions_hide(void);

#endif
