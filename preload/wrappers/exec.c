/* @process: the exec family, all recorded as libc:execve. The span ends only if the call fails. */
#include <stdarg.h>
#include <unistd.h>

#include "liblttctf/shared/sys.h"
#include "preload/event/wrap.h"
#include "preload/image/exec-common.h"

struct exec_call {
	enum { BY_PATH, BY_SEARCH, BY_DESCRIPTOR, BY_DIRECTORY } form;
	struct program_name program;
	char *const *argv;
	int flags;
};

DEFINE_SPAN(execve, execve, PROCESS, (EXEC_BEGIN_FIELDS("pathname")), (RESULT_STATUS(int)))

static int call_real(const struct exec_call *call, char *const *envp)
{
	const struct program_name *program = &call->program;

	switch (call->form) {
	case BY_SEARCH:
		return REAL_FUNCTION(execvpe)(program->name, call->argv, envp);
	case BY_DESCRIPTOR:
		return REAL_FUNCTION(fexecve)(program->dirfd, call->argv, envp);
	case BY_DIRECTORY:
		return REAL_FUNCTION(execveat)(program->dirfd, program->name, call->argv, envp,
					       call->flags);
	default:
		return REAL_FUNCTION(execve)(program->name, call->argv, envp);
	}
}

static long start_program(char *const *envp, enum lttctf_exec_state state, void *context)
{
	const struct exec_call *call = context;
	uint64_t since_ns = lttctf_monotonic_ns();
	int pid = (int)lttctf_sys(SYS_getpid);
	int ret;

	exec_add_to_journal(pid, since_ns, state, &call->program);
	lttctf_threads_set_exiting(true);
	ret = call_real(call, envp);
	lttctf_threads_set_exiting(false);
	exec_add_to_journal(pid, since_ns, LTTCTF_EXEC_FAILED, &call->program);
	return ret;
}

static int execute(struct exec_call call, char *const *envp)
{
	struct lttctf_span_start span_start = { 0 };
	int ret;

	call.program.is_searched = call.form == BY_SEARCH;
	if (lttctf_site_is_on(execve_begin()))
		exec_record_begin(execve_begin(), &call.program, call.argv, &span_start);
	ret = (int)child_environment_call(envp, start_program, &call);
	RECORD_END(execve_end, RESULT_STATUS(int));
	return ret;
}

static int execute_named(int form, const char *name, char *const *argv, char *const *envp)
{
	return execute((struct exec_call){ form, { AT_FDCWD, name, false }, argv, 0 }, envp);
}

WRAPPER(int, execve, const char *pathname, char *const *argv, char *const *envp)
{
	return execute_named(BY_PATH, pathname, argv, envp);
}

WRAPPER(int, execv, const char *pathname, char *const *argv)
{
	return execute_named(BY_PATH, pathname, argv, environ);
}

WRAPPER(int, execvpe, const char *file, char *const *argv, char *const *envp)
{
	return execute_named(BY_SEARCH, file, argv, envp);
}

WRAPPER(int, execvp, const char *file, char *const *argv)
{
	return execute_named(BY_SEARCH, file, argv, environ);
}

WRAPPER(int, fexecve, int fd, char *const *argv, char *const *envp)
{
	/* glibc refuses a null environment, which a copy would hide. */
	if (!envp)
		return REAL_FUNCTION(fexecve)(fd, argv, envp);
	return execute((struct exec_call){ BY_DESCRIPTOR, { fd, NULL, false }, argv, 0 }, envp);
}

WRAPPER(int, execveat, int dirfd, const char *pathname, char *const *argv, char *const *envp,
	int flags)
{
	return execute((struct exec_call){ BY_DIRECTORY, { dirfd, pathname, false }, argv, flags },
		       envp);
}

static size_t count_arguments(const char *first, va_list rest)
{
	size_t count = 0;
	va_list copy;

	va_copy(copy, rest);
	for (const char *argument = first; argument; argument = va_arg(copy, const char *))
		count++;
	va_end(copy);
	return count;
}

static int execute_list(int form, const char *name, const char *first, va_list rest,
			bool has_environment)
{
	size_t count = count_arguments(first, rest);
	char *argv[count + 1];

	argv[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		argv[i] = va_arg(rest, char *);
	return execute_named(form, name, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define LIST_WRAPPER(symbol, form, has_environment)                           \
	WRAPPER(int, symbol, const char *name, const char *first, ...)        \
	{                                                                     \
		va_list rest;                                                 \
		int ret;                                                      \
                                                                              \
		va_start(rest, first);                                        \
		ret = execute_list(form, name, first, rest, has_environment); \
		va_end(rest);                                                 \
		return ret;                                                   \
	}

LIST_WRAPPER(execl, BY_PATH, false)
LIST_WRAPPER(execle, BY_PATH, true)
LIST_WRAPPER(execlp, BY_SEARCH, false)
