/*
 * A thread that libc did not make has no thread-local storage, or shares that of another thread.
 * So the shim can do nothing in it. Only a process that has such a thread pays for the test.
 */
#ifndef LTTCTF_PRELOAD_SYSCALLS_FOREIGN_H
#define LTTCTF_PRELOAD_SYSCALLS_FOREIGN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* For code that may run in such a thread, since the canary is thread-local too. */
#define WITHOUT_TLS __attribute__((no_stack_protector))

extern atomic_bool foreign_threads_exist __attribute__((visibility("hidden")));

bool foreign_thread_test(void);

#define THREAD_IS_FOREIGN()                                                                   \
	(__builtin_expect(atomic_load_explicit(&foreign_threads_exist, memory_order_relaxed), \
			  0) &&                                                               \
	 foreign_thread_test())

/* Whether libc has set up the storage at this thread pointer. It may be a bad pointer. */
bool foreign_tls_is_libcs(uintptr_t pointer);

/* The caller is about to make such a thread, or to become one. */
void foreign_thread_comes(bool shares_tls);

void foreign_threads_init(void);

/* For the child of a fork by a thread that is not foreign. */
void foreign_threads_forget(void);

#endif
