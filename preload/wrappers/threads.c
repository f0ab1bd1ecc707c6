/* @process: threads and their names. */
#include <pthread.h>
#include <sys/prctl.h>

#include "liblttctf/process/thread-list.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/seccomp.h"
#include "preload/event/wrap.h"

/* Entries for threads that are being created. Any beyond these get a mapping each. */
#define SHARED_STARTS 1024

typedef void *start_function(void *argument);

struct start {
	start_function *_Atomic routine; /* NULL while free */
	void *argument;
	bool is_mapped;
};

/* Mapped, since a scan for lost blocks leaves out the shim's data, and needs the arguments. */
static struct start *_Atomic starts;

/* clang-format off */

#define THREAD (pthread_t, thread, ADDRESS)
#define RETVAL (void **, retval, SKIP)

BLOCKING(PROCESS, pthread_join, pthread_join, (int, ERROR_NUMBER), THREAD, RETVAL)
BLOCKING(PROCESS, pthread_timedjoin_np, pthread_timedjoin_np, (int, ERROR_NUMBER), THREAD, RETVAL, (const struct timespec *, abstime, TIMESPEC))
BLOCKING(PROCESS, pthread_clockjoin_np, pthread_clockjoin_np, (int, ERROR_NUMBER), THREAD, RETVAL, (int, clockid, NUMBER), (const struct timespec *, abstime, TIMESPEC))
CALL(PROCESS, pthread_tryjoin_np, pthread_tryjoin_np, (int, ERROR_NUMBER), THREAD, RETVAL)
CALL(PROCESS, pthread_detach, pthread_detach, (int, ERROR_NUMBER), THREAD)
RELEASE(PROCESS, pthread_cancel, pthread_cancel, (int, ERROR_NUMBER), THREAD)
#ifdef __x86_64__
/* glibc has two versions of it, and only here does the shim have a version script to match. */
BLOCKING(PROCESS, pthread_kill, pthread_kill, (int, ERROR_NUMBER), THREAD, (int, sig, NUMBER))
BLOCKING(PROCESS, pthread_kill, old_pthread_kill, (int, ERROR_NUMBER), THREAD, (int, sig, NUMBER))
OLD_VERSION(pthread_kill)
#endif
BEFORE_CALL(PROCESS, pthread_exit, pthread_exit, (void *, retval, ADDRESS))
RELEASE(PROCESS, thrd_create, thrd_create, (int, NUMBER), (void *, thr, SKIP), (void *, func, ADDRESS), (void *, arg, ADDRESS))
BLOCKING(PROCESS, thrd_join, thrd_join, (int, NUMBER), (pthread_t, thr, ADDRESS), (int *, res, SKIP))

#define CREATE_FIELDS POINTER("start_routine", start_routine) POINTER("arg", arg) RESULT_ERROR_NUMBER(int) \
	POINTER("thread", created)
#define START_FIELDS POINTER("thread", pthread_self()) POINTER("start_routine", routine)
#define NAME_FIELDS POINTER("thread", thread) STRING("name", safe_read_string(name)) RESULT_ERROR_NUMBER(int)
#define PRCTL_FIELDS INT("option", int, option) RESULT_STATUS(int)

DEFINE_SITE(create_site, "libc:pthread_create", PROCESS, POINT, CREATE_FIELDS)
DEFINE_SITE(start_site, "libc:thread_start", PROCESS, POINT, START_FIELDS)
DEFINE_SITE(return_site, "libc:thread_return", PROCESS, POINT, POINTER("retval", retval))
DEFINE_SITE(name_site, "libc:pthread_setname_np", PROCESS, POINT, NAME_FIELDS)
DEFINE_SITE(prctl_site, "libc:prctl", PROCESS, POINT, PRCTL_FIELDS)

/* clang-format on */

static struct start *claim_start(start_function *routine, void *argument)
{
	struct start *start;

	if (!routine)
		return NULL;
	if (!starts && (start = lttctf_map_private(SHARED_STARTS * sizeof(*start))) &&
	    !atomic_compare_exchange_strong(&starts, &(struct start *){ NULL }, start))
		lttctf_unmap(start, SHARED_STARTS * sizeof(*start), false);
	for (start = starts; start && start < starts + SHARED_STARTS; start++) {
		start_function *none = NULL;

		/* Pairs with the store in free_start(). */
		if (atomic_compare_exchange_strong(&start->routine, &none, routine)) {
			start->argument = argument;
			return start;
		}
	}
	start = lttctf_map_private(sizeof(*start));
	if (start)
		*start = (struct start){ routine, argument, .is_mapped = true };
	return start;
}

static void free_start(struct start *start)
{
	start->argument = NULL;
	if (start->is_mapped)
		lttctf_unmap(start, sizeof(*start), false);
	else
		start->routine = NULL;
}

static void *run_thread(void *claimed)
{
	struct start *start = claimed;
	start_function *routine = start->routine;
	void *argument = start->argument;
	void *retval;

	free_start(start);
	RECORD(start_site, START_FIELDS);
	retval = routine(argument);
	RECORD(return_site, POINTER("retval", retval));
	return retval;
}

WRAPPER(int, pthread_create, pthread_t *thread, const pthread_attr_t *attr,
	start_function *start_routine, void *arg)
{
	bool is_on = lttctf_site_is_on(create_site());
	struct early_stamp before = early_stamp_take(create_site());
	struct start *start = lttctf_site_is_on(start_site()) || lttctf_site_is_on(return_site()) ?
				      claim_start(start_routine, arg) :
				      NULL;
	int ret = REAL_FUNCTION(pthread_create)(thread, attr, start ? run_thread : start_routine,
						start ? start : arg);

	if (ret && start)
		free_start(start);
	if (is_on) {
		/* The new thread may have freed the memory that its id was put in. */
		pthread_t created = !ret && safe_can_read(thread, sizeof(*thread)) ? *thread : 0;

		early_stamp_emit(create_site(), SLOTS(CREATE_FIELDS), &before);
	}
	return ret;
}

/* These two do their work even while off, since other events depend on it. */
WRAPPER(int, pthread_setname_np, pthread_t thread, const char *name)
{
	int ret = REAL_FUNCTION(pthread_setname_np)(thread, name);

	if (ret == 0)
		lttctf_threads_refresh_name(thread);
	RECORD(name_site, NAME_FIELDS);
	return ret;
}

WRAPPER(int, prctl, int option, long arg2, long arg3, long arg4, long arg5)
{
	int ret;

	seccomp_notice_call(SYS_prctl, option);
	ret = REAL_FUNCTION(prctl)(option, arg2, arg3, arg4, arg5);
	if (ret == 0 && option == PR_SET_NAME)
		lttctf_threads_refresh_name(pthread_self());
	RECORD(prctl_site, PRCTL_FIELDS);
	return ret;
}
