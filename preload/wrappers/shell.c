/*
 * @process: system() and popen(). They pass `environ` on inside libc, and changing it would show in
 * other threads. So if it lacks the shim, a first shell puts that back and runs a second.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "liblttctf/process/process.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"
#include "preload/event/wrap.h"
#include "preload/image/child-environment.h"
#include "preload/image/notices.h"

struct shell_call {
	const char *command;
	const char *type; /* popen()'s; NULL for system() */
	bool opens_pipe;
};

static void add_quoted(struct lttctf_output *script, const char *before, const char *word,
		       const char *after)
{
	lttctf_output_add(script, before, strlen(before));
	lttctf_output_add(script, "'", 1);
	for (; *word; word++) {
		if (*word == '\'')
			lttctf_output_add(script, "'\\'", 3);
		lttctf_output_add(script, word, 1);
	}
	lttctf_output_add(script, "'", 1);
	lttctf_output_add(script, after, strlen(after));
}

static bool is_in_environ(const char *entry)
{
	for (char **own = environ; own && *own; own++) {
		if (*own == entry)
			return true;
	}
	return false;
}

static void write_script(struct lttctf_output *script, char *const *environment,
			 const char *command)
{
	script->size = 0;
	for (; *environment; environment++) {
		if (!is_in_environ(*environment))
			add_quoted(script, "export ", *environment, "; ");
	}
	add_quoted(script, "exec /bin/sh -c ", command, " sh");
}

static long call_real(const struct shell_call *call, const char *command)
{
	return call->opens_pipe ? (long)REAL_FUNCTION(popen)(command, call->type) :
				  REAL_FUNCTION(system)(command);
}

static void report_untraced(void)
{
	struct lttctf_lock_guard guard;

	if (!lttctf_process_lock(&guard))
		return;
	notice_add(&lttctf_process.identity,
		   "ran a shell command that was not traced, because its environment had lost the "
		   "shim or lttctf's files were out of its reach");
	lttctf_unlock(&guard);
}

static long start_shell(char *const *environment, enum lttctf_exec_state state, void *context)
{
	const struct shell_call *call = context;
	struct lttctf_output script = { 0 };
	size_t size;
	long result;

	if (state != LTTCTF_EXEC_FOLLOWED)
		report_untraced();
	if (state != LTTCTF_EXEC_FOLLOWED || environment == environ)
		return call_real(call, call->command);
	write_script(&script, environment, call->command);
	size = script.size + 1;
	/* The kernel accepts no argument that is longer than this. */
	script.start = size <= LTTCTF_MAX_RECORD_SIZE ? lttctf_map_private(size) : NULL;
	if (script.start)
		write_script(&script, environment, call->command);
	else
		report_untraced();
	result = call_real(call, script.start ? script.start : call->command);
	lttctf_unmap(script.start, size, false);
	return result;
}

static long run(struct shell_call call)
{
	if (!call.command || safe_read_string(call.command) != call.command)
		return call_real(&call, call.command);
	return child_environment_call(environ, start_shell, &call);
}

#define COMMAND_FIELD STRING("command", safe_read_string(command))
#define POPEN_FIELDS COMMAND_FIELD STRING("type", safe_read_string(type))

DEFINE_SPAN(system, system, PROCESS, (COMMAND_FIELD), (RESULT_STATUS(int)))
DEFINE_SPAN(popen, popen, PROCESS, (POPEN_FIELDS), (RESULT_STREAM(FILE *)))
DEFINE_SPAN(pclose, pclose, PROCESS, (IN_STREAM(FILE *, stream)), (RESULT_STATUS(int)))

WRAPPER(int, system, const char *command)
{
	int ret;

	RECORD_BEGIN(system_begin, COMMAND_FIELD);
	ret = (int)run((struct shell_call){ command, NULL, false });
	RECORD_END(system_end, RESULT_STATUS(int));
	return ret;
}

WRAPPER(FILE *, popen, const char *command, const char *type)
{
	FILE *ret;

	RECORD_BEGIN(popen_begin, POPEN_FIELDS);
	ret = (FILE *)run((struct shell_call){ command, type, true });
	RECORD_END(popen_end, RESULT_STREAM(FILE *));
	return ret;
}

/* The descriptor is forgotten even while this is off, since @files may have described it. */
WRAPPER(int, pclose, FILE *stream)
{
	int fd = FD_OF_STREAM(stream);
	int ret;

	RECORD_BEGIN(pclose_begin, IN_STREAM(FILE *, stream));
	ret = REAL_FUNCTION(pclose)(stream);
	fd_forget(fd);
	RECORD_END(pclose_end, RESULT_STATUS(int));
	return ret;
}
