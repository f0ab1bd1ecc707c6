/* lttctf run: becomes a program, with the shim loaded, for named sessions to trace later. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/shared/syscalls/exec-gate.h"
#include "tools/common/message.h"
#include "tools/common/preload-check.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/client/environment.h"
#include "tools/ctl/client/locate.h"
#include "tools/protocol/user-rundir.h"

static bool is_readable_by_all(const char *path)
{
	char *part = xstrdup(path);
	struct stat status;
	bool is_readable = stat(part, &status) == 0 && (status.st_mode & S_IROTH);

	for (char *slash; is_readable && (slash = strrchr(part, '/')) && slash != part;) {
		*slash = '\0';
		is_readable = stat(part, &status) == 0 && (status.st_mode & S_IXOTH);
	}
	free(part);
	return is_readable;
}

/* No session may be there to hear of it when it happens. */
static void warn_of_other_user(const char *program, const char *shim)
{
	static const char *const changers[] = { "doas", "gosu",	   "runuser", "setpriv",
						"su",	"su-exec", "sudo" };

	for (size_t i = 0; i < ARRAY_SIZE(changers); i++) {
		if (strcmp(basename(program), changers[i]) == 0 && !is_readable_by_all(shim))
			say("what %s runs as another user is traced only if that user can read %s; "
			    "install lttctf where all can",
			    changers[i], shim);
	}
}

static bool prepare_environment(const struct arguments *arguments)
{
	bool no_follow = pairs_find(&arguments->options, "no-follow");
	char *shim = locate_shim();
	int rundir = shim ? user_rundir_open() : -1;
	bool is_ready = rundir >= 0 && environment_add_shim(shim, user_rundir_path(), no_follow);

	if (is_ready)
		warn_of_other_user(arguments->operands[0], shim);
	if (rundir >= 0)
		close(rundir);
	free(shim);
	return is_ready;
}

static int run(const struct arguments *arguments)
{
	const char *name = arguments->operands[0];
	int status = EXIT_OWN_FAILURE;
	char *program;

	out_of_memory_status = EXIT_OWN_FAILURE;
	program = locate_program(name, &status);
	if (program && prepare_environment(arguments)) {
		const char *obstacle = preload_check(program);
		char notice[LTTCTF_EXEC_NOTICE_SIZE];

		if (lttctf_pass_exec_gate(user_rundir_path(),
					  (struct lttctf_exec_request){ AT_FDCWD, true }, program,
					  notice))
			say("this command %s", notice);
		if (obstacle)
			say("%s %s", name, obstacle);
		execvp(program, arguments->operands);
		status = locate_explain_failed_exec(name, errno);
	}
	free(program);
	return status;
}

const struct command_spec run_command = {
	.name = "run",
	.summary = "run a program with the shim, for sessions to trace later",
	.usage = "lttctf run [OPTION]... -- PROGRAM [ARG]...",
	.description =
		"Runs PROGRAM in place of itself, with the shim loaded. Nothing is recorded until a session\n"
		"asks for it, which can be at any time and needs no restart.",
	.options = OPTIONS(OPTION("no-follow", 0, NULL,
				  "do not put the shim back into an environment that lost it"),
			   HELP_OPTION),
	.notes =
		"Exits as PROGRAM does; 125 if lttctf itself failed, 126 if PROGRAM could not be run, and 127\n"
		"if it was not found.",
	.example = "lttctf run -- redis-server",
	.program = PROGRAM_IS_OPERANDS,
	.needs = "a program to run, as in `lttctf run -- ./server`",
	.run = CODE(run),
};
