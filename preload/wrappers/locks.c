/* @locks: mutexes, read-write locks, spin locks, semaphores, condition variables and barriers. */
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

#include "preload/event/wrap.h"

/* Bits of glibc's __kind. */
#define MUTEX_IS_ROBUST 0x10

/* The result of a trylock before the real call. With UNTRIED, the real function decides. */
enum attempt { ACQUIRED, BUSY, UNTRIED };

static enum attempt attempt_of(int error)
{
	if (error == 0)
		return ACQUIRED;
	return error == EBUSY ? BUSY : UNTRIED;
}

/* A trylock can acquire a robust mutex and still return an error, so that kind is only read. */
static enum attempt try_mutex(pthread_mutex_t *mutex)
{
	if (!(__atomic_load_n(&mutex->__data.__kind, __ATOMIC_RELAXED) & MUTEX_IS_ROBUST))
		return attempt_of(REAL_FUNCTION(pthread_mutex_trylock)(mutex));
	return __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) & FUTEX_TID_MASK ? BUSY :
											   UNTRIED;
}

static enum attempt try_semaphore(sem_t *sem)
{
	int saved_errno = errno;
	int result;

	result = REAL_FUNCTION(sem_trywait)(sem);
	errno = saved_errno;
	return result == 0 ? ACQUIRED : BUSY;
}

/* In glibc, all waits but sem_clockwait() are cancellation points even when they need not wait. */
static enum attempt try_semaphore_unless_cancelled(sem_t *sem)
{
	pthread_testcancel();
	return try_semaphore(sem);
}

/* Some timed calls refuse a bad deadline even when the lock is free, and must go on doing so. */
static bool is_valid_deadline(clockid_t clock, const struct timespec *deadline)
{
	return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) &&
	       safe_can_read(deadline, sizeof(*deadline)) && deadline->tv_nsec >= 0 &&
	       deadline->tv_nsec < (long)LTTCTF_NS_PER_SECOND;
}

static int64_t now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * (int64_t)LTTCTF_NS_PER_SECOND + now.tv_nsec;
}

/*
 * A trace cannot place a time of the monotonic clock. Which clock a condition variable has is
 * private to libc, but the two are decades apart.
 */
static int64_t time_left_ns(const struct timespec *abstime)
{
	int64_t deadline = safe_read_timespec_ns(abstime);
	int64_t now = now_ns(CLOCK_REALTIME);

	if (deadline < now / 2)
		now = now_ns(CLOCK_MONOTONIC);
	return deadline > now ? deadline - now : 0;
}

/* clang-format off */

/*
 * A span whose end tells whether the lock was busy. It is tried first, so a free one costs no more
 * atomic operations than it does untraced. Success is 0 for every one of these calls.
 */
#define ACQUIRE(symbol, try_first, result, ...) \
	DEFINE_SPAN(symbol, symbol, LOCKS, (IN_FIELDS(__VA_ARGS__)), (RESULT_FIELDS result BOOL("waited", 0))) \
	TRACED(int, symbol, SPAN_MAY_BE_ON(symbol), __VA_ARGS__) \
	{ \
		enum attempt attempt; \
		int ret; \
		\
		RECORD_BEGIN(symbol##_begin, IN_FIELDS(__VA_ARGS__)); \
		attempt = lttctf_site_is_on(symbol##_end()) ? (try_first) : UNTRIED; \
		ret = attempt == ACQUIRED ? 0 : REAL(symbol)(ARGUMENTS(__VA_ARGS__)); \
		RECORD_END(symbol##_end, RESULT_FIELDS result BOOL("waited", attempt == BUSY && ret != EDEADLK)); \
		return ret; \
	}

#define IF_VALID_DEADLINE(clock, try_first) (is_valid_deadline(clock, abstime) ? (try_first) : UNTRIED)
#define ABSTIME (const struct timespec *, abstime, TIMESPEC)
#define CLOCK_AND_ABSTIME (clockid_t, clockid, NUMBER), ABSTIME
#define ERROR (int, ERROR_NUMBER)
#define ATTRIBUTES (const void *, attr, SKIP)

#define MUTEX (pthread_mutex_t *, mutex, ADDRESS)

CALL(LOCKS, pthread_mutex_init, pthread_mutex_init, ERROR, MUTEX, ATTRIBUTES)
RELEASE(LOCKS, pthread_mutex_destroy, pthread_mutex_destroy, ERROR, MUTEX)
ACQUIRE(pthread_mutex_lock, try_mutex(mutex), ERROR, MUTEX)
ACQUIRE(pthread_mutex_timedlock, IF_VALID_DEADLINE(CLOCK_REALTIME, try_mutex(mutex)), ERROR, MUTEX, ABSTIME)
ACQUIRE(pthread_mutex_clocklock, IF_VALID_DEADLINE(clockid, try_mutex(mutex)), ERROR, MUTEX, CLOCK_AND_ABSTIME)
CALL(LOCKS, pthread_mutex_trylock, pthread_mutex_trylock, ERROR, MUTEX)
RELEASE(LOCKS, pthread_mutex_unlock, pthread_mutex_unlock, ERROR, MUTEX)

#define RWLOCK (pthread_rwlock_t *, rwlock, ADDRESS)
#define TRY_READING attempt_of(REAL_FUNCTION(pthread_rwlock_tryrdlock)(rwlock))
#define TRY_WRITING attempt_of(REAL_FUNCTION(pthread_rwlock_trywrlock)(rwlock))

CALL(LOCKS, pthread_rwlock_init, pthread_rwlock_init, ERROR, RWLOCK, ATTRIBUTES)
RELEASE(LOCKS, pthread_rwlock_destroy, pthread_rwlock_destroy, ERROR, RWLOCK)
ACQUIRE(pthread_rwlock_rdlock, TRY_READING, ERROR, RWLOCK)
ACQUIRE(pthread_rwlock_timedrdlock, IF_VALID_DEADLINE(CLOCK_REALTIME, TRY_READING), ERROR, RWLOCK, ABSTIME)
ACQUIRE(pthread_rwlock_clockrdlock, IF_VALID_DEADLINE(clockid, TRY_READING), ERROR, RWLOCK, CLOCK_AND_ABSTIME)
ACQUIRE(pthread_rwlock_wrlock, TRY_WRITING, ERROR, RWLOCK)
ACQUIRE(pthread_rwlock_timedwrlock, IF_VALID_DEADLINE(CLOCK_REALTIME, TRY_WRITING), ERROR, RWLOCK, ABSTIME)
ACQUIRE(pthread_rwlock_clockwrlock, IF_VALID_DEADLINE(clockid, TRY_WRITING), ERROR, RWLOCK, CLOCK_AND_ABSTIME)
CALL(LOCKS, pthread_rwlock_tryrdlock, pthread_rwlock_tryrdlock, ERROR, RWLOCK)
CALL(LOCKS, pthread_rwlock_trywrlock, pthread_rwlock_trywrlock, ERROR, RWLOCK)
RELEASE(LOCKS, pthread_rwlock_unlock, pthread_rwlock_unlock, ERROR, RWLOCK)

#define SPIN_LOCK (pthread_spinlock_t *, lock, ADDRESS)

ACQUIRE(pthread_spin_lock, attempt_of(REAL_FUNCTION(pthread_spin_trylock)(lock)), ERROR, SPIN_LOCK)
CALL(LOCKS, pthread_spin_trylock, pthread_spin_trylock, ERROR, SPIN_LOCK)
RELEASE(LOCKS, pthread_spin_unlock, pthread_spin_unlock, ERROR, SPIN_LOCK)

#define SEMAPHORE (sem_t *, sem, ADDRESS)

CALL(LOCKS, sem_init, sem_init, (int, STATUS), SEMAPHORE, (int, pshared, NUMBER), (unsigned int, value, NUMBER))
RELEASE(LOCKS, sem_destroy, sem_destroy, (int, STATUS), SEMAPHORE)
ACQUIRE(sem_wait, try_semaphore_unless_cancelled(sem), (int, STATUS), SEMAPHORE)
ACQUIRE(sem_timedwait, IF_VALID_DEADLINE(CLOCK_REALTIME, try_semaphore_unless_cancelled(sem)), (int, STATUS), SEMAPHORE, ABSTIME)
ACQUIRE(sem_clockwait, IF_VALID_DEADLINE(clockid, try_semaphore(sem)), (int, STATUS), SEMAPHORE, CLOCK_AND_ABSTIME)
CALL(LOCKS, sem_trywait, sem_trywait, (int, STATUS), SEMAPHORE)
RELEASE(LOCKS, sem_post, sem_post, (int, STATUS), SEMAPHORE)

#define CONDITION (void *, cond, ADDRESS)
#define CONDITION_ABSTIME (const struct timespec *, abstime, DEADLINE)
#define IN_DEADLINE(type, name) IN_TIMESPEC(type, name) INT("timeout_ns", int64_t, time_left_ns(name))
#define OUT_DEADLINE OUT_SKIP

BLOCKING(LOCKS, pthread_cond_wait, pthread_cond_wait, ERROR, CONDITION, MUTEX)
BLOCKING(LOCKS, pthread_cond_timedwait, pthread_cond_timedwait, ERROR, CONDITION, MUTEX, CONDITION_ABSTIME)
BLOCKING(LOCKS, pthread_cond_clockwait, pthread_cond_clockwait, ERROR, CONDITION, MUTEX, (clockid_t, clockid, NUMBER), CONDITION_ABSTIME)
RELEASE(LOCKS, pthread_cond_signal, pthread_cond_signal, ERROR, CONDITION)
RELEASE(LOCKS, pthread_cond_broadcast, pthread_cond_broadcast, ERROR, CONDITION)
#ifdef __x86_64__
BLOCKING(LOCKS, pthread_cond_wait, old_pthread_cond_wait, ERROR, CONDITION, MUTEX)
BLOCKING(LOCKS, pthread_cond_timedwait, old_pthread_cond_timedwait, ERROR, CONDITION, MUTEX, CONDITION_ABSTIME)
RELEASE(LOCKS, pthread_cond_signal, old_pthread_cond_signal, ERROR, CONDITION)
RELEASE(LOCKS, pthread_cond_broadcast, old_pthread_cond_broadcast, ERROR, CONDITION)
OLD_VERSION(pthread_cond_wait)
OLD_VERSION(pthread_cond_timedwait)
OLD_VERSION(pthread_cond_signal)
OLD_VERSION(pthread_cond_broadcast)
#endif

BLOCKING(LOCKS, pthread_barrier_wait, pthread_barrier_wait, ERROR, (void *, barrier, ADDRESS))

#define C11_MUTEX (mtx_t *, mutex, ADDRESS)
#define TRY_C11 (REAL_FUNCTION(mtx_trylock)(mutex) == thrd_success ? ACQUIRED : BUSY)

ACQUIRE(mtx_lock, TRY_C11, (int, NUMBER), C11_MUTEX)
ACQUIRE(mtx_timedlock, IF_VALID_DEADLINE(CLOCK_REALTIME, TRY_C11), (int, NUMBER), C11_MUTEX, ABSTIME)
CALL(LOCKS, mtx_trylock, mtx_trylock, (int, NUMBER), C11_MUTEX)
RELEASE(LOCKS, mtx_unlock, mtx_unlock, (int, NUMBER), C11_MUTEX)
BLOCKING(LOCKS, cnd_wait, cnd_wait, (int, NUMBER), CONDITION, C11_MUTEX)
BLOCKING(LOCKS, cnd_timedwait, cnd_timedwait, (int, NUMBER), CONDITION, C11_MUTEX, CONDITION_ABSTIME)
RELEASE(LOCKS, cnd_signal, cnd_signal, (int, NUMBER), CONDITION)
RELEASE(LOCKS, cnd_broadcast, cnd_broadcast, (int, NUMBER), CONDITION)

/* clang-format on */
