#include "tools/attach/glibc.h"

#include <pthread.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/remote/exports.h"

#define MAX_LOADER_STATE_SIZE 16384
/* struct pthread is a little larger, and ends where the thread's stack block does. */
#define THREAD_WORDS 256
#define MAX_THREAD_SIZE 16384

static bool is_recursive_lock(const pthread_mutex_t *lock)
{
	return lock->__data.__kind == PTHREAD_MUTEX_RECURSIVE && !lock->__data.__list.__prev &&
	       !lock->__data.__list.__next;
}

/* Their offset differs between releases, but nothing else there looks like three such locks. */
static uint64_t find_loader_locks(const struct tracee *tracee)
{
	struct range state = module_export(tracee->loader, "_rtld_global");
	uint64_t words[MAX_LOADER_STATE_SIZE / 8];

	if (state.size > sizeof(words) || !tracee_read(tracee, state.start, words, state.size))
		return 0;
	for (size_t at = 0; at + LOADER_LOCK_COUNT * sizeof(pthread_mutex_t) <= state.size;
	     at += 8) {
		pthread_mutex_t locks[LOADER_LOCK_COUNT];

		memcpy(locks, &words[at / 8], sizeof(locks));
		if (is_recursive_lock(&locks[0]) && is_recursive_lock(&locks[1]) &&
		    is_recursive_lock(&locks[2]))
			return state.start + at;
	}
	return 0;
}

const char *glibc_find(const struct tracee *tracee, struct glibc *glibc)
{
	static const char *const names[CALL_COUNT] = {
		[CALL_ERRNO_LOCATION] = "__errno_location",
		[CALL_REGISTER_ATFORK] = "__register_atfork",
		[CALL_CXA_FINALIZE] = "__cxa_finalize",
		[CALL_TIMEDLOCK] = "pthread_mutex_timedlock",
		[CALL_UNLOCK] = "pthread_mutex_unlock",
		[CALL_DLOPEN] = "dlopen",
		[CALL_DLSYM] = "dlsym",
		[CALL_DLERROR] = "dlerror",
	};
	uint64_t of_errno, of_dlerror;

	for (size_t i = 0; i < CALL_COUNT; i++) {
		glibc->functions[i] = remote_export(tracee->libc, names[i], NULL);
		if (!glibc->functions[i])
			return names[i];
	}
	if (!remote_export_tls(tracee->libc, "errno", &of_errno) ||
	    !remote_export_tls(tracee->libc, "__libc_dlerror_result", &of_dlerror))
		return "the state of dlerror";
	glibc->dlerror_offset = of_dlerror - of_errno;
	glibc->syscall = module_export(tracee->libc, "syscall");
	glibc->loader_locks = find_loader_locks(tracee);
	return glibc->loader_locks ? NULL : "the loader's lock";
}

size_t glibc_loader_holders(const struct tracee *tracee, const struct glibc *glibc,
			    int32_t holders[LOADER_LOCK_COUNT])
{
	pthread_mutex_t locks[LOADER_LOCK_COUNT];
	size_t count = 0;

	if (!tracee_read(tracee, glibc->loader_locks, locks, sizeof(locks)))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++) {
		if (locks[i].__data.__lock)
			holders[count++] = locks[i].__data.__owner;
	}
	return count;
}

bool glibc_is_loading(const struct tracee *tracee, const struct glibc *glibc, int32_t own_tid)
{
	int32_t holders[LOADER_LOCK_COUNT];
	size_t count = glibc_loader_holders(tracee, glibc, holders);

	while (count && holders[count - 1] != own_tid)
		count--;
	return count;
}

/* Looks in struct pthread for its members stackblock, stackblock_size and guardsize. */
struct range glibc_thread_stack(const struct tracee *tracee, uint64_t thread_pointer)
{
	uint64_t words[THREAD_WORDS];

	if (!tracee_read(tracee, thread_pointer, words, sizeof(words)))
		return (struct range){ 0 };
	for (size_t i = 0; i + 2 < THREAD_WORDS; i++) {
		uint64_t block = words[i], size = words[i + 1], guard = words[i + 2];

		if (block && size < block && block < thread_pointer &&
		    guard < thread_pointer - block &&
		    block + size - thread_pointer - sizeof(words) < MAX_THREAD_SIZE)
			return (struct range){ block + guard, thread_pointer - block - guard };
	}
	return (struct range){ 0 };
}
