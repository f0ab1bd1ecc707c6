/* Every call of @locks. A deadline that has passed makes a call wait without any timing. */
#include <semaphore.h>
#include <threads.h>

#include "expect.h"

/* clang-format off */

#define FREE OK " waited=0"
#define TIMED_OUT " ret=110 errno=110"
#define PAST " abstime_ns=1000000002"

static const struct timespec past = { 1, 2 }, invalid = { 0, -1 };
static pthread_mutex_t mutex;
static pthread_cond_t cond;
static mtx_t c11_mutex;
static cnd_t c11_cond;

#define M "mutex=" P
#define SEE_MUTEX(call, format) SEE(call, format, AT(&mutex))

static void lock(void)
{
	SEE_MUTEX(pthread_mutex_lock(&mutex), "pthread_mutex_lock(" M ")" FREE);
}

static void unlock(void)
{
	SEE_MUTEX(pthread_mutex_unlock(&mutex), "pthread_mutex_unlock " M OK);
}

static void mutexes(void)
{
	SEE_MUTEX(pthread_mutex_init(&mutex, NULL), "pthread_mutex_init " M OK);
	lock();
	SEE_MUTEX(pthread_mutex_trylock(&mutex), "pthread_mutex_trylock " M " ret=16 errno=16");
	SEE_MUTEX(pthread_mutex_timedlock(&mutex, &past), "pthread_mutex_timedlock(" M PAST ")" TIMED_OUT " waited=1");
	unlock();
#if __GLIBC_PREREQ(2, 30)
	SEE_MUTEX(pthread_mutex_clocklock(&mutex, 77, &past), "pthread_mutex_clocklock(" M " clockid=77" PAST ") ret=22 errno=22 waited=0");
	SEE_MUTEX(pthread_mutex_clocklock(&mutex, 1, &past), "pthread_mutex_clocklock(" M " clockid=1" PAST ")" FREE);
	unlock();
#endif
	SEE_MUTEX(pthread_mutex_destroy(&mutex), "pthread_mutex_destroy " M OK);
}

static void *die_holding(void *unused)
{
	pthread_mutex_lock(&mutex);
	return unused;
}

static void special_mutexes(void)
{
	pthread_mutexattr_t kind;

	pthread_mutexattr_init(&kind);
	pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
	SEE(pthread_mutex_init(&mutex, &kind), "pthread_mutex_init *");
	lock();
	SEE_MUTEX(pthread_mutex_lock(&mutex), "pthread_mutex_lock(" M ") ret=35 errno=35 waited=0");
	unlock();
	SEE_MUTEX(pthread_mutex_unlock(&mutex), "pthread_mutex_unlock " M " ret=1 errno=1");
	pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
	SEE(pthread_mutex_init(&mutex, &kind), "pthread_mutex_init *");
	pthread_join(start_thread(die_holding, NULL), NULL);
	SEE_MUTEX(pthread_mutex_lock(&mutex), "pthread_mutex_lock(" M ") ret=130 errno=130 waited=0");
	pthread_mutex_consistent(&mutex);
	unlock();
	SEE(pthread_mutex_init(&mutex, NULL), "pthread_mutex_init *");
}

static void read_write_locks(void)
{
	static pthread_rwlock_t rw;
#define SEE_RW(name, format, ...) SEE(pthread_rwlock_##name(&rw, ##__VA_ARGS__), "pthread_rwlock_" #name format, AT(&rw))
#define RW "rwlock=" P

	SEE_RW(init, " " RW OK, NULL);
	SEE_RW(wrlock, "(" RW ")" FREE);
	SEE_RW(tryrdlock, " " RW " ret=16 errno=16");
	SEE_RW(rdlock, "(" RW ") ret=35 errno=35 waited=0");
	SEE_RW(unlock, " " RW OK);
	SEE_RW(timedrdlock, "(" RW " abstime_ns=-1) ret=22 errno=22 waited=0", &invalid);
	SEE_RW(timedrdlock, "(" RW PAST ")" FREE, &past);
#if __GLIBC_PREREQ(2, 30)
	SEE_RW(clockrdlock, "(" RW " clockid=1" PAST ")" FREE, 1, &past);
#endif
	SEE_RW(rdlock, "(" RW ")" FREE);
	SEE_RW(trywrlock, " " RW " ret=16 errno=16");
	SEE_RW(timedwrlock, "(" RW PAST ")" TIMED_OUT " waited=1", &past);
#if __GLIBC_PREREQ(2, 30)
	SEE_RW(clockwrlock, "(" RW " clockid=1" PAST ")" TIMED_OUT " waited=1", 1, &past);
#endif
	SEE_RW(destroy, " " RW OK);
}

static void spin_locks_and_barriers(void)
{
	pthread_barrier_t barrier;
	pthread_spinlock_t spin;

	pthread_spin_init(&spin, 0);
	SEE(pthread_spin_lock(&spin), "pthread_spin_lock(lock=" P ")" FREE, AT(&spin));
	SEE(pthread_spin_trylock(&spin), "pthread_spin_trylock lock=" P " ret=16 errno=16", AT(&spin));
	SEE(pthread_spin_unlock(&spin), "pthread_spin_unlock lock=" P OK, AT(&spin));
	pthread_barrier_init(&barrier, NULL, 1);
	SEE(pthread_barrier_wait(&barrier), "pthread_barrier_wait(barrier=" P ") ret=-1 errno=0", AT(&barrier));
}

static void semaphores(void)
{
	static sem_t sem;
#define SEE_SEM(name, format, ...) SEE(sem_##name(&sem, ##__VA_ARGS__), "sem_" #name format, AT(&sem))
#define S "sem=" P

	SEE_SEM(init, " " S " pshared=0 value=1" OK, 0, 1);
	SEE_SEM(wait, "(" S ")" FREE);
	SEE_SEM(trywait, " " S " ret=-1 errno=11");
	SEE_SEM(timedwait, "(" S PAST ") ret=-1 errno=110 waited=1", &past);
	SEE_SEM(post, " " S OK);
#if __GLIBC_PREREQ(2, 30)
	SEE_SEM(clockwait, "(" S " clockid=1" PAST ")" FREE, 1, &past);
#endif
	SEE_SEM(destroy, " " S OK);
}

#define C "cond=" P
#define CONDITIONS(prefix, condition) \
	static void *prefix##wake(void *unused) \
	{ \
		pthread_mutex_lock(&mutex); \
		prefix##pthread_cond_signal(condition); \
		pthread_mutex_unlock(&mutex); \
		return unused; \
	} \
	\
	static void prefix##conditions(void) \
	{ \
		pthread_t waker; \
		\
		SEE(prefix##pthread_cond_signal(condition), "pthread_cond_signal " C OK, AT(condition)); \
		SEE(prefix##pthread_cond_broadcast(condition), "pthread_cond_broadcast " C OK, AT(condition)); \
		lock(); \
		SEE(prefix##pthread_cond_timedwait(condition, &mutex, &past), "pthread_cond_timedwait(" C " " M PAST " timeout_ns=0)" TIMED_OUT, AT(condition), AT(&mutex)); \
		waker = start_thread(prefix##wake, NULL); \
		SEE(prefix##pthread_cond_wait(condition, &mutex), "pthread_cond_wait(" C " " M ")" OK, AT(condition), AT(&mutex)); \
		unlock(); \
		pthread_join(waker, NULL); \
	}

CONDITIONS(, &cond)

#ifdef __x86_64__
/* The old kind is one pointer. The new functions would spoil the words after it. */
static struct {
	void *condition;
	char after[sizeof(pthread_cond_t)];
} old;

int old_pthread_cond_signal(void *condition);
int old_pthread_cond_broadcast(void *condition);
int old_pthread_cond_wait(void *condition, pthread_mutex_t *held);
int old_pthread_cond_timedwait(void *condition, pthread_mutex_t *held, const struct timespec *time);
OLD(pthread_cond_signal, "GLIBC_2.2.5");
OLD(pthread_cond_broadcast, "GLIBC_2.2.5");
OLD(pthread_cond_wait, "GLIBC_2.2.5");
OLD(pthread_cond_timedwait, "GLIBC_2.2.5");
CONDITIONS(old_, &old)
#endif

static void *wake_c11(void *unused)
{
	mtx_lock(&c11_mutex);
	cnd_signal(&c11_cond);
	mtx_unlock(&c11_mutex);
	return unused;
}

static void c11(void)
{
	unsigned long m = AT(&c11_mutex), c = AT(&c11_cond);

	mtx_init(&c11_mutex, mtx_timed);
	cnd_init(&c11_cond);
	SEE(cnd_signal(&c11_cond), "cnd_signal " C " ret=0", c);
	SEE(cnd_broadcast(&c11_cond), "cnd_broadcast " C " ret=0", c);
	SEE(mtx_lock(&c11_mutex), "mtx_lock(" M ") ret=0 waited=0", m);
	SEE(mtx_trylock(&c11_mutex), "mtx_trylock " M " ret=1", m);
	SEE(mtx_timedlock(&c11_mutex, &past), "mtx_timedlock(" M PAST ") ret=4 waited=1", m);
	SEE(cnd_timedwait(&c11_cond, &c11_mutex, &past), "cnd_timedwait(" C " " M PAST " timeout_ns=0) ret=4", c, m);
	start_thread(wake_c11, NULL);
	SEE(cnd_wait(&c11_cond, &c11_mutex), "cnd_wait(" C " " M ") ret=0", c, m);
	SEE(mtx_unlock(&c11_mutex), "mtx_unlock " M " ret=0", m);
}

int main(void)
{
	mutexes();
	special_mutexes();
	read_write_locks();
	spin_locks_and_barriers();
	semaphores();
	conditions();
	lock();
#if __GLIBC_PREREQ(2, 30)
	SEE(pthread_cond_clockwait(&cond, &mutex, 1, &past), "pthread_cond_clockwait(" C " " M " clockid=1" PAST " timeout_ns=0)" TIMED_OUT, AT(&cond), AT(&mutex));
#endif
	unlock();
#ifdef __x86_64__
	old_conditions();
	CHECK(memcmp(old.after, (char[sizeof(old.after)]){ 0 }, sizeof(old.after)) == 0);
#endif
	c11();
	return 0;
}
