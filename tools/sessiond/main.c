/* lttctf-sessiond: collects the events of the processes in one runtime directory. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/nearest.h"
#include "tools/protocol/preload-list.h"
#include "tools/protocol/private-rundir.h"
#include "tools/protocol/protocol.h"
#include "tools/protocol/user-rundir.h"
#include "tools/sessiond/command-line.h"
#include "tools/sessiond/control/resume.h"
#include "tools/sessiond/control/server.h"

static void prepare_process(void)
{
	static const int ignored[] = { SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ };
	struct rlimit files;

	for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
		signal(ignored[i], SIG_IGN);
	fault_guard_install();
	umask(S_IRWXG | S_IRWXO);
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

/* Answers the client's first request with the error, or prints it if there is no client. */
static void refuse(int client, const char *error, bool is_redundant)
{
	struct pairs message = { 0 };

	if (client < 0)
		say("%s", error);
	else if (message_receive(client, &message, NULL, NULL)) {
		pairs_free(&message);
		pairs_add(&message, is_redundant ? "redundant" : "refusal", error);
		message_send(client, &message, NULL, NULL);
	}
	pairs_free(&message);
}

static void resume(void *daemon)
{
	resume_sessions(daemon);
}

static int run(const char *rundir, int client, bool is_private, bool is_on_demand)
{
	int signals = server_block_signals(is_private);
	struct daemon daemon;
	int listener = -1;
	char *error;

	prepare_process();
	error = daemon_open(&daemon, rundir, is_private);
	daemon.is_on_demand = is_on_demand;
	/* A private daemon listens only for `record -p` of a process that it has already. */
	if (!error && (listener = server_listen(&daemon)) < 0 && !is_private)
		error = xformat("cannot make a socket in %s: %s; set %s to another directory",
				rundir, strerror(errno), LTTCTF_RUNDIR_VARIABLE);
	if (error) {
		refuse(client, error, daemon.is_redundant);
		daemon_close(&daemon);
		free(error);
		return EXIT_FAILURE;
	}
	if (!is_private)
		collector_run(daemon.collector, resume, &daemon);
	server_run(&daemon, listener, client, signals);
	/* The client does this too, unless it was killed. */
	if (is_private && !daemon.has_left_sessions &&
	    (daemon.is_discovering || !rundir_may_hold_events(rundir)))
		private_rundir_remove(rundir);
	return EXIT_SUCCESS;
}

/* The command that starts us gives a socket as standard input, which our children must not get. */
static int client_from_stdin(void)
{
	struct stat input;
	int client;

	if (fstat(STDIN_FILENO, &input) < 0 || !S_ISSOCK(input.st_mode))
		return -1;
	client = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return freopen("/dev/null", "r", stdin) ? client : -1;
}

/* Forks, so that the daemon is not the command's child, and keeps no file system busy. */
static int run_detached(const char *rundir, int client, bool is_on_demand)
{
	pid_t child = fork();

	if (child != 0)
		return child < 0;
	return chdir("/") < 0 ? EXIT_FAILURE : run(rundir, client, false, is_on_demand);
}

/* With the shim we would trace our own writes for ever. libc's exec would put the shim back. */
static void reexec_without_shim(char **argv)
{
	char *others;

	if (!strstr(getenv("LD_PRELOAD") ?: "", SHIM_NAME))
		return;
	others = preload_list_of_others();
	if (!strstr(others, SHIM_NAME) &&
	    (*others ? setenv("LD_PRELOAD", others + 1, 1) : unsetenv("LD_PRELOAD")) == 0)
		syscall(SYS_execve, getauxval(AT_EXECFN), argv, environ);
	free(others);
}

static int refuse_usage(const char *word)
{
	struct nearest nearest = { 0 };

	FOR_EACH_OPTION(option, sessiond_command.options) {
		char *flag = xformat("--%s", option->name);

		if (option->help)
			nearest_consider(&nearest, word, flag);
		free(flag);
	}
	if (nearest.distance)
		say("lttctf-sessiond has no option %s; did you mean \"%s\"?", word, nearest.name);
	else
		command_print_help(&sessiond_command, stderr);
	nearest_free(&nearest);
	return 2;
}

/* The daemon takes one option at most, and no abbreviation of it. */
static bool has_option(int argc, char **argv, const char *name)
{
	const struct option_spec *option = option_named(sessiond_command.options, name);

	return argc == (option->value ? 3 : 2) &&
	       option_for_word(sessiond_command.options, argv[1]) == option;
}

int main(int argc, char **argv)
{
	bool is_on_demand = has_option(argc, argv, "on-demand");
	bool detaches = is_on_demand || has_option(argc, argv, "detach");
	int client;

	if (argc == 1 || detaches)
		reexec_without_shim(argv);
	client = argc == 3 ? client_from_stdin() : -1;
	if (argc == 1)
		return run(user_rundir_path(), -1, false, false);
	if (has_option(argc, argv, "version"))
		return puts("lttctf-sessiond " PACKAGE_VERSION) < 0;
	if (has_option(argc, argv, "help")) {
		command_print_help(&sessiond_command, stdout);
		return ferror(stdout);
	}
	if (client >= 0 && has_option(argc, argv, "private"))
		return run(argv[2], client, true, false);
	if (client >= 0 && detaches)
		return run_detached(argv[2], client, is_on_demand);
	return refuse_usage(argv[1]);
}
