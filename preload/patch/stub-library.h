/*
 * liblttctf-stubs.so is empty memory with unwinding rules. Unwinders know only of code that is in a
 * loaded module, and a separate one costs nothing to programs that are not patched.
 */
#ifndef LTTCTF_PRELOAD_PATCH_STUB_LIBRARY_H
#define LTTCTF_PRELOAD_PATCH_STUB_LIBRARY_H

#include <link.h>
#include <stdint.h>

#include "liblttctf/shared/stub-layout.h"

/* The start of that memory. It loads the library at the first call, and gives NULL if it cannot. */
uint8_t *stub_library_load(void);

/* One of its functions, or NULL. This loads it too. */
void *stub_library_function(const char *name);

/* That memory, or NULL if it has not been loaded. */
extern uint8_t *stub_library __attribute__((visibility("hidden")));

#endif
