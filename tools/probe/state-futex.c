/*
 * Tells what a futex belongs to. A stripped libc does not name the functions that wait, and some
 * are reached by a jump that leaves no frame. So a word counts as part of one of glibc's objects
 * only if glibc's own code made the call, with the operation and the value that it uses for that
 * object, and all the memory around the word is as such an object must be while it has a waiter.
 */
#include "tools/probe/state-wait.h"

#include <linux/futex.h>
#include <pthread.h>

#include "tools/remote/memory.h"
#include "tools/remote/space.h"

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

#define MAX_TID (1 << 22)
/* A mutex's users are its owner and those who wait for a condition with it. */
#define MAX_USERS (1 << 20)

/* From glibc's nptl/pthreadP.h, pthread_rwlock_common.c and sysdeps/nptl/internaltypes.h. */
enum { KIND_RECURSIVE = 1, KIND_TYPE = 3, KIND_ROBUST = 16, KIND_PROTECT = 64, KIND_SHARED = 128 };
enum { KIND_ELISION = 256 | 512, CEILING_BITS = 0xfff80000, LOCKED_WITH_WAITERS = 2 };
enum { RWLOCK_WRITE_LOCKED = 2, RWLOCK_FUTEX_USED = 2, CONDITION_WAITER = 8 };
enum { OBJECT_IS_SHARED = 128 };

struct semaphore {
	uint32_t value, waiters, sharing, padding;
};

struct barrier {
	uint32_t in, round, count, sharing;
};

struct futex {
	struct wait *wait;
	uint64_t address;
	int command;
	uint32_t value;
	bool is_private;
};

static bool read_object(const struct futex *futex, size_t offset, void *object, size_t size)
{
	return remote_read(futex->wait->thread->tid, futex->address - offset, object, size) == size;
}

/* Runtimes with locks of their own call syscall(), which ends like this, or have their own code. */
static bool is_made_by_libc(const struct wait *wait)
{
#ifdef __x86_64__
	static const uint8_t generic[] = { 0x4c, 0x8b, 0x4c, 0x24, 0x08, 0x0f, 0x05 };
#else
	static const uint8_t generic[] = { 0xe6, 0x03, 0x07, 0xaa, 0x01, 0x00, 0x00, 0xd4 };
#endif
	const struct remote_space *space = wait->thread->process->space;
	const struct remote_module *module =
		space ? remote_module_at(space, wait->registers.pc) : NULL;
	uint8_t code[sizeof(generic)];

	if (!module ||
	    remote_read(wait->thread->tid, wait->registers.pc - sizeof(code), code, sizeof(code)) !=
		    sizeof(code) ||
	    memcmp(code, generic, sizeof(code)) == 0)
		return false;
	for (const char *const *name =
		     (const char *const[]){ "libc.so", "libc-2.", "libpthread", NULL };
	     *name; name++) {
		if (module == remote_module_named(space, *name))
			return true;
	}
	return !remote_module_named(space, "libc.so") && !remote_module_named(space, "libc-2.");
}

static bool is_live_thread(const struct wait *wait, int32_t tid)
{
	struct task status;

	return task_read_living(tid, &status) && status.pid == wait->thread->process->pid;
}

/* Returns the id that the probe knows it by, 0 if it is no thread of the process, or -1. */
static int32_t find_thread(const struct wait *wait, int32_t inner_tid)
{
	const struct process *process = wait->thread->process;

	if (wait->status.own_tid == wait->thread->tid)
		return is_live_thread(wait, inner_tid) ? inner_tid : 0;
	FOR_EACH_THREAD(thread, process) {
		if (thread_inner_tid(thread) == inner_tid)
			return is_live_thread(wait, thread->tid) ? thread->tid : 0;
	}
	return process->live_threads >= wait->status.thread_count - !thread_find(process->pid) ? 0 :
												 -1;
}

static void set_owner(const struct futex *futex, uint64_t address, uint32_t word, bool is_shared)
{
	struct wait *wait = futex->wait;
	int32_t inner_tid = (int32_t)(word & FUTEX_TID_MASK);
	bool is_in_namespace = wait->status.own_tid != wait->thread->tid;
	int32_t tid;
	uint32_t again;

	wait->owner_word = (struct watched_word){ address, word };
	if (!inner_tid || inner_tid > MAX_TID)
		return;
	tid = find_thread(wait, inner_tid);
	if (!tid && is_shared && is_in_namespace)
		return;
	if (!tid && is_shared && task_read_living(inner_tid, &(struct task){ 0 }))
		tid = inner_tid;
	/* It may have let go before it exited. */
	if (tid < 0 || (!tid && (!remote_read(wait->thread->tid, address, &again, sizeof(again)) ||
				 again != word))) {
		wait->is_incomplete = true;
		return;
	}
	wait->owner = tid ?: inner_tid;
	wait->is_owner_gone = !tid;
}

static bool is_mutex(const struct futex *futex)
{
	const int known = KIND_TYPE | KIND_ROBUST | KIND_PROTECT | KIND_SHARED | KIND_ELISION;
	struct __pthread_mutex_s mutex;
	uint32_t value = futex->value;

	if (futex->address % _Alignof(pthread_mutex_t) ||
	    !read_object(futex, 0, &mutex, sizeof(mutex)) || mutex.__kind & ~known ||
	    mutex.__owner <= 0 || mutex.__owner > MAX_TID || !mutex.__nusers ||
	    mutex.__nusers > MAX_USERS)
		return false;
	if (mutex.__kind & KIND_ROBUST) {
		if (!(value & FUTEX_WAITERS) || (mutex.__lock & FUTEX_TID_MASK) != mutex.__owner)
			return false;
	} else if ((mutex.__kind & KIND_PROTECT ? value & ~CEILING_BITS : value) !=
			   LOCKED_WITH_WAITERS ||
		   futex->is_private == !!(mutex.__kind & KIND_SHARED) || mutex.__list.__prev ||
		   mutex.__list.__next ||
		   (!(mutex.__kind & KIND_PROTECT) &&
		    !mutex.__count == ((mutex.__kind & KIND_TYPE) == KIND_RECURSIVE))) {
		return false;
	}
	set_owner(futex, futex->address + offsetof(struct __pthread_mutex_s, __owner),
		  mutex.__owner, !futex->is_private);
	return true;
}

/* It waits on one of two words. Only a writer is recorded as its owner. */
static bool is_rwlock(const struct futex *futex)
{
	size_t offset = futex->address % 8 ? offsetof(pthread_rwlock_t, __data.__writers_futex) :
					     offsetof(pthread_rwlock_t, __data.__wrphase_futex);
	struct __pthread_rwlock_arch_t lock;

	if (futex->command != FUTEX_WAIT_BITSET || (futex->value & ~1) != RWLOCK_FUTEX_USED ||
	    !read_object(futex, offset, &lock, sizeof(lock)) ||
	    !(lock.__readers & RWLOCK_WRITE_LOCKED) || lock.__wrphase_futex > 3 ||
	    lock.__writers_futex > 3 || lock.__pad3 || lock.__pad4 || lock.__pad2 ||
	    lock.__shared != !futex->is_private ||
	    lock.__flags > PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP)
		return false;
	futex->wait->lock -= offset;
	set_owner(futex, futex->wait->lock + offsetof(pthread_rwlock_t, __data.__cur_writer),
		  lock.__cur_writer, !futex->is_private);
	return true;
}

/* On x86-64 a struct pthread begins with two pointers to itself. */
static bool is_in_thread_block(const struct futex *futex)
{
#ifdef __x86_64__
	uint64_t words[128];

	if (!read_object(futex, sizeof(words), words, sizeof(words)))
		return false;
	for (size_t i = 0; i + 2 < ARRAY_SIZE(words); i++) {
		if (words[i] == futex->address - sizeof(words) + i * sizeof(*words) &&
		    words[i + 2] == words[i])
			return true;
	}
	return false;
#else
	return futex->command == FUTEX_WAIT_BITSET;
#endif
}

/* The word holds the thread's id, until the kernel clears it and wakes it as a shared futex. */
static bool is_join(const struct futex *futex)
{
	int32_t tid;

	if (futex->is_private || !futex->value || futex->value > MAX_TID ||
	    !is_in_thread_block(futex))
		return false;
	tid = find_thread(futex->wait, (int32_t)futex->value);
	futex->wait->is_incomplete = tid < 0;
	if (tid <= 0 || tid == futex->wait->thread->tid)
		return false;
	futex->wait->owner = tid;
	futex->wait->lock = 0;
	return true;
}

static bool is_semaphore(const struct futex *futex)
{
	struct semaphore semaphore;

	return futex->command == FUTEX_WAIT_BITSET && !futex->value && futex->address % 8 == 0 &&
	       read_object(futex, 0, &semaphore, sizeof(semaphore)) && semaphore.waiters &&
	       semaphore.waiters <= MAX_USERS &&
	       semaphore.sharing == (futex->is_private ? 0 : OBJECT_IS_SHARED);
}

/* It waits on one of two words. Their place in the object is taken from our own glibc. */
static bool is_condition(const struct futex *futex)
{
	size_t group = futex->address % 8;
	uint32_t references;

	if (futex->command != FUTEX_WAIT_BITSET ||
	    !read_object(futex, group + sizeof(references), &references, sizeof(references)) ||
	    references < CONDITION_WAITER || references / CONDITION_WAITER > MAX_USERS ||
	    (references & 1) == futex->is_private)
		return false;
	futex->wait->lock -= group + offsetof(pthread_cond_t, __data.__g_signals);
	return true;
}

static bool is_barrier(const struct futex *futex)
{
	struct barrier barrier;

	if (futex->command != FUTEX_WAIT || futex->address % 8 != offsetof(struct barrier, round) ||
	    !read_object(futex, offsetof(struct barrier, round), &barrier, sizeof(barrier)) ||
	    barrier.count < 2 || barrier.count > MAX_USERS || futex->value % barrier.count ||
	    barrier.in <= futex->value ||
	    barrier.sharing != (futex->is_private ? 0 : OBJECT_IS_SHARED))
		return false;
	futex->wait->lock -= offsetof(struct barrier, round);
	return true;
}

static enum wait_kind kind_in_libc(const struct futex *futex)
{
	if (is_mutex(futex))
		return WAIT_MUTEX;
	if (is_rwlock(futex))
		return WAIT_RWLOCK;
	if (is_join(futex))
		return WAIT_JOIN;
	if (is_semaphore(futex))
		return WAIT_SEMAPHORE;
	if (futex->value != LOCKED_WITH_WAITERS && is_condition(futex))
		return WAIT_CONDITION;
	if (is_barrier(futex))
		return WAIT_BARRIER;
	if (futex->value != LOCKED_WITH_WAITERS)
		return WAIT_FUTEX;
	/* It may yet be a mutex, which has no owner while it changes hands. */
	futex->wait->owner_word.address =
		futex->address + offsetof(struct __pthread_mutex_s, __owner);
	remote_read(futex->wait->thread->tid, futex->wait->owner_word.address,
		    &futex->wait->owner_word.value, sizeof(uint32_t));
	return WAIT_FUTEX_LOCK;
}

void wait_describe_futex(struct wait *wait)
{
	const uint64_t *arguments = wait->registers.arguments;
	const struct futex futex = { wait, arguments[0], (int)arguments[1] & FUTEX_CMD_MASK,
				     (uint32_t)arguments[2], arguments[1] & FUTEX_PRIVATE_FLAG };
	uint32_t word;

	wait->lock = futex.address;
	wait->has_timeout = arguments[3];
	if (futex.command == FUTEX_LOCK_PI || futex.command == FUTEX_LOCK_PI2) {
		/* Here it is the kernel that defines the word, whoever made the call. */
		wait->kind = WAIT_MUTEX;
		if (read_object(&futex, 0, &word, sizeof(word)))
			set_owner(&futex, futex.address, word, !futex.is_private);
	} else if ((futex.command == FUTEX_WAIT || futex.command == FUTEX_WAIT_BITSET) &&
		   is_made_by_libc(wait)) {
		wait->kind = kind_in_libc(&futex);
	}
}
