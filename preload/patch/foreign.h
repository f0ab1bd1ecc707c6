/*
 * A thread that libc did not make has no thread-local storage, or shares that of another thread.
 * So the shim can do nothing in it. Only a process that has such a thread pays for the test.
 */
#ifndef LTTCTF_PRELOAD_PATCH_FOREIGN_H
#define LTTCTF_PRELOAD_PATCH_FOREIGN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "preload/patch/module.h"

/* For code that may run in such a thread, since the canary is thread-local too. */
#define WITHOUT_TLS __attribute__((no_stack_protector))

extern atomic_bool foreign_threads_exist __attribute__((visibility("hidden")));

bool foreign_thread_test(void);

#define FOREIGN_THREADS_EXIST() \
	__builtin_expect(atomic_load_explicit(&foreign_threads_exist, memory_order_relaxed), 0)
#define THREAD_IS_FOREIGN() (FOREIGN_THREADS_EXIST() && foreign_thread_test())

/* The caller is about to make such a thread, or to become one. */
void foreign_thread_comes(bool shares_tls);

/* The caller is about to call clone(). Nothing happens unless that makes such a thread. */
void foreign_thread_may_come(uint64_t flags, uintptr_t tls);

void foreign_threads_init(void);

/* Follows the module's calls of libc's clone(), since system calls may not be rewritten. */
void foreign_threads_watch(const struct patch_module *module);

/* For the child of a fork by a thread that is not foreign. */
void foreign_threads_forget(void);

#endif
