/*
 * clone(), clone3(), fork() and vfork() return twice, perhaps on another stack or on one that the
 * child has overwritten. So the hook returns before such a call, and runs again after it.
 */
#ifndef LTTCTF_PRELOAD_SYSCALLS_CLONE_H
#define LTTCTF_PRELOAD_SYSCALLS_CLONE_H

#include "liblttctf/shared/syscalls/slots.h"

/* `place` is any number that tells where in the program the call is. Both sides call the second. */
void clone_before(const struct lttctf_syscall_call *call, uintptr_t place);
void clone_after(int64_t result, uintptr_t place);

/* These only record, for the shim's own vfork(). The parent alone calls the second. */
#if WITH_ZYDIS
void clone_before_own_vfork(void);
void clone_after_own_vfork(int64_t result);
#else
#define clone_before_own_vfork()
#define clone_after_own_vfork(result)
#endif

#endif
