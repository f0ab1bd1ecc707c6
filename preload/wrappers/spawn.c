/* @process: posix_spawn(), pidfd_spawn() and their p forms, all recorded as libc:posix_spawn. */
#include <sys/types.h>

#include "preload/event/wrap.h"
#include "preload/image/exec-common.h"

typedef int spawn_function(pid_t *pid, const char *path, const void *file_actions,
			   const void *attrp, char *const *argv, char *const *envp);

struct spawn_call {
	spawn_function *real;
	struct program_name program;
	const void *file_actions;
	const void *attributes;
	char *const *argv;
	pid_t *child; /* the caller's own, which libc sets before a SIGCHLD handler can run */
	int *result; /* what libc is given: `child`, or the caller's place for a pidfd */
};

#define END_FIELDS RESULT_ERROR_NUMBER(int) INT("pid", pid_t, ret == 0 ? *call->child : 0)

DEFINE_SPAN(spawn, posix_spawn, PROCESS, (EXEC_BEGIN_FIELDS("path")), (END_FIELDS))

/* Returns -1 if the child has been reaped already, or if there is no /proc. */
static pid_t pid_of(int pidfd)
{
	static void *cache;
	int saved_errno = errno;
	pid_t pid = ((pid_t(*)(int))real_function(&cache, "pidfd_getpid"))(pidfd);

	errno = saved_errno;
	return pid;
}

static long start_program(char *const *envp, enum lttctf_exec_state state, void *context)
{
	struct spawn_call *call = context;
	uint64_t since_ns = lttctf_monotonic_ns();
	int ret = call->real(call->result, call->program.name, call->file_actions, call->attributes,
			     call->argv, envp);

	if (ret == 0 && call->result && call->result != call->child)
		*call->child = pid_of(*call->result);
	if (ret == 0 && *call->child > 0)
		exec_add_to_journal(*call->child, since_ns, state, &call->program);
	return ret;
}

static int spawn(struct spawn_call *call, char *const *envp)
{
	struct lttctf_span_start span_start = { 0 };
	int ret;

	if (lttctf_site_is_on(spawn_begin()))
		exec_record_begin(spawn_begin(), &call->program, call->argv, &span_start);
	ret = (int)child_environment_call(envp, start_program, call);
	RECORD_END(spawn_end, END_FIELDS);
	return ret;
}

#define SPAWN_WRAPPER(symbol, searches, gives_pidfd)                                  \
	WRAPPER(int, symbol, int *result, const char *path, const void *file_actions, \
		const void *attrp, char *const *argv, char *const *envp)              \
	{                                                                             \
		static void *cache;                                                   \
		pid_t own_pid = -1;                                                   \
		pid_t *child = result && !(gives_pidfd) ? result : &own_pid;          \
		struct spawn_call call = { real_function(&cache, #symbol),            \
					   { AT_FDCWD, path, searches },              \
					   file_actions,                              \
					   attrp,                                     \
					   argv,                                      \
					   child,                                     \
					   (gives_pidfd) ? result : child };          \
                                                                                      \
		return spawn(&call, envp);                                            \
	}

SPAWN_WRAPPER(posix_spawn, false, false)
SPAWN_WRAPPER(posix_spawnp, true, false)
SPAWN_WRAPPER(pidfd_spawn, false, true)
SPAWN_WRAPPER(pidfd_spawnp, true, true)
#ifdef __x86_64__
SPAWN_WRAPPER(old_posix_spawn, false, false)
SPAWN_WRAPPER(old_posix_spawnp, true, false)
OLD_VERSION(posix_spawn)
OLD_VERSION(posix_spawnp)
#endif
