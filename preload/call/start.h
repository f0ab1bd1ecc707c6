/* When --call binds: at load, and whenever more objects are loaded. */
#ifndef LTTCTF_PRELOAD_CALL_START_H
#define LTTCTF_PRELOAD_CALL_START_H

#include <stdbool.h>

/* Reads the table and binds, unless that is done. */
void call_start(void);

/* Only then does a program get to see the address of a closure. */
bool call_was_bound_at_start(void);

/* The object that holds this address is about to run its constructors. */
void call_on_module_init(const void *address);

#endif
