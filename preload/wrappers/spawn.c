/* @process: posix_spawn() and posix_spawnp(), both recorded as libc:posix_spawn. */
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
};

#define END_FIELDS RESULT_ERROR_NUMBER(int) INT("pid", pid_t, ret == 0 ? *call->child : 0)

DEFINE_SPAN(spawn, posix_spawn, PROCESS, (EXEC_BEGIN_FIELDS("path")), (END_FIELDS))

static long start_program(char *const *envp, enum lttctf_exec_state state, void *context)
{
	struct spawn_call *call = context;
	uint64_t since_ns = lttctf_monotonic_ns();
	int ret = call->real(call->child, call->program.name, call->file_actions, call->attributes,
			     call->argv, envp);

	if (ret == 0)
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

#define SPAWN_WRAPPER(symbol, searches)                                              \
	WRAPPER(int, symbol, pid_t *pid, const char *path, const void *file_actions, \
		const void *attrp, char *const *argv, char *const *envp)             \
	{                                                                            \
		static void *cache;                                                  \
		pid_t unused_pid;                                                    \
		struct spawn_call call = { real_function(&cache, #symbol),           \
					   { AT_FDCWD, path, searches },             \
					   file_actions,                             \
					   attrp,                                    \
					   argv,                                     \
					   pid ? pid : &unused_pid };                \
                                                                                     \
		return spawn(&call, envp);                                           \
	}

SPAWN_WRAPPER(posix_spawn, false)
SPAWN_WRAPPER(posix_spawnp, true)
#ifdef __x86_64__
SPAWN_WRAPPER(old_posix_spawn, false)
SPAWN_WRAPPER(old_posix_spawnp, true)
OLD_VERSION(posix_spawn)
OLD_VERSION(posix_spawnp)
#endif
