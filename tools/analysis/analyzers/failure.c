#include "tools/analysis/analyzers/failure.h"

#include <errno.h>
#include <netdb.h>
#include <threads.h>

#include "tools/common/constants.h"

/* The EAI_ codes are negative, and these lie beyond every errno value. */
#define HOST_ERROR(code) (0x10000 + (uint8_t)(code))
#define C11_ERROR(code) (0x20000 + (uint8_t)(code))
#define LOADER_ERROR 0x30000

/* For these, EAGAIN means that a limit was reached, a backlog is full or a file is locked. */
#define CALLS_THAT_RUN_OUT                                                                             \
	"connect clone fork vfork forkpty daemon execve posix_spawn popen system pthread_create mmap " \
	"mremap madvise sigqueue tgkill pthread_kill raise setuid seteuid setreuid setresuid "         \
	"pthread_mutex_init pthread_mutex_lock pthread_mutex_trylock pthread_mutex_timedlock "         \
	"pthread_mutex_clocklock pthread_rwlock_init pthread_rwlock_rdlock "                           \
	"pthread_rwlock_tryrdlock pthread_rwlock_timedrdlock pthread_rwlock_clockrdlock "              \
	"getaddrinfo getnameinfo fcntl lockf flock"

#define C11_CALLS                                                                       \
	"thrd_create thrd_join mtx_lock mtx_timedlock mtx_trylock mtx_unlock cnd_wait " \
	"cnd_timedwait cnd_signal cnd_broadcast"

/* clang-format off */
#define LOOKUP(name) { name, #name, NULL }
#define HOST(name, reason) { HOST_ERROR(name), #name, reason }
#define C11(name, reason) { C11_ERROR(name), #name, reason }

static const struct code {
	int failure;
	const char *name;
	const char *reason;
} codes[] = {
	LOOKUP(EAI_ADDRFAMILY), LOOKUP(EAI_AGAIN), LOOKUP(EAI_BADFLAGS), LOOKUP(EAI_FAIL),
	LOOKUP(EAI_FAMILY), LOOKUP(EAI_IDN_ENCODE), LOOKUP(EAI_MEMORY), LOOKUP(EAI_NODATA),
	LOOKUP(EAI_NONAME), LOOKUP(EAI_OVERFLOW), LOOKUP(EAI_SERVICE), LOOKUP(EAI_SOCKTYPE),
	LOOKUP(EAI_SYSTEM),
	HOST(HOST_NOT_FOUND, "Unknown host"), HOST(TRY_AGAIN, "The name server did not answer"),
	HOST(NO_RECOVERY, "The name server failed"), HOST(NO_DATA, "The name has no address"),
	HOST(NETDB_INTERNAL, "The resolver failed"),
	C11(thrd_busy, "The lock is held"), C11(thrd_error, "The call failed"),
	C11(thrd_nomem, "Out of memory"), C11(thrd_timedout, "The time ran out"),
	{ LOADER_ERROR, "DLERROR", NULL },
	{ FAILURE_TIMED_OUT, "EAGAIN", "The socket's timeout ran out" },
};
/* clang-format on */

static bool is_failure(const struct event_class *class, int error)
{
	switch (error) {
	case EINTR:
	case EINPROGRESS:
	case EALREADY:
		return false;
	case EAGAIN:
		/* Sockets give most of these, so spare them the long list. */
		return !event_class_is_one_of(class, "read recv write accept4") &&
		       event_class_is_one_of(class, CALLS_THAT_RUN_OUT);
	/* These are how a wait ends that has a time limit. */
	case ETIMEDOUT:
	case ETIME:
		return !event_class_is_one_of(
			class, "futex futex_wait futex_waitv io_uring_enter restart_syscall");
	/* This is how a second connect() says that the first has worked. */
	case EISCONN:
		return !event_class_is_one_of(class, "connect");
	/* The caller is to try again with a larger buffer. */
	case ERANGE:
		return !event_class_is_one_of(class, "gethostbyname_r gethostbyaddr_r");
	default:
		return !constants_is_restart(error);
	}
}

/* The calls that have no field for errno. */
static int failure_in_result(const struct event *event)
{
	const int8_t *fields = event->class->fields;
	int64_t result = event_number(event, FIELD_RESULT);

	/* realloc() has the old block as its pointer. */
	if (fields[FIELD_SIZE] >= 0 && fields[FIELD_POINTER] >= 0) {
		bool has_block =
			fields[FIELD_RESULT] >= 0 ? result : event_number(event, FIELD_POINTER);

		return !has_block && event_number(event, FIELD_SIZE) &&
				       (fields[FIELD_MEMBERS] < 0 ||
					event_number(event, FIELD_MEMBERS)) ?
			       ENOMEM :
			       0;
	}
	if (result < -1 && event_class_is_one_of(event->class, "thrd_sleep"))
		return C11_ERROR(thrd_error);
	return result && event_class_is_one_of(event->class, C11_CALLS) ? C11_ERROR(result) : 0;
}

int event_failure(const struct event *event)
{
	int error = (int)event_number(event, FIELD_ERRNO);
	int host_error = (int)event_number(event, FIELD_HOST_ERROR);
	int64_t result;

	if (!event->label->call || event->class->role == SPAN_BEGIN)
		return 0;
	if (host_error > 0 || (host_error && !error))
		return HOST_ERROR(host_error);
	if (error)
		return is_failure(event->class, error) ? error : 0;
	if (event->class->fields[FIELD_ERRNO] < 0)
		return failure_in_result(event);
	if (event_text(event, FIELD_ERROR_TEXT))
		return LOADER_ERROR;
	result = event_number(event, FIELD_RESULT);
	if (result < 0 && event_class_is_one_of(event->class, "getaddrinfo getnameinfo"))
		return (int)result;
	return (int)event_number(event, FIELD_SOCKET_ERROR);
}

static const struct code *find_code(int failure)
{
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		if (codes[i].failure == failure)
			return &codes[i];
	}
	return NULL;
}

const char *failure_name(struct report *report, int failure)
{
	const struct code *code = find_code(failure);
	const char *name = code ? code->name : strerrorname_np(failure);

	return name ? name : report_format(report, "%d", failure);
}

const char *failure_reason(int failure)
{
	const struct code *code = find_code(failure);

	if (failure < 0)
		return gai_strerror(failure);
	return code ? code->reason : strerrordesc_np(failure);
}

bool failure_is_of_connect(int failure)
{
	return failure == ECONNREFUSED || failure == ETIMEDOUT || failure == EHOSTUNREACH ||
	       failure == ENETUNREACH || failure == EHOSTDOWN;
}
