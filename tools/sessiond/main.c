/* lttctf-sessiond: collects the events of the processes in one runtime directory. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/private-rundir.h"
#include "tools/sessiond/fault-guard.h"
#include "tools/sessiond/requests.h"

static const char usage[] =
	"Usage: lttctf-sessiond --private DIRECTORY\n"
	"\n"
	"Collects events for one `lttctf record`, which starts it with a socket as standard input.\n"
	"To trace a program, run: lttctf record -- PROGRAM\n";

static void prepare_process(void)
{
	/* It ends with its client, so that a signal to a whole job cuts no trace short. */
	static const int ignored[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ };
	struct rlimit files;
	sigset_t none;

	for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
		signal(ignored[i], SIG_IGN);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	fault_guard_install();
	umask(S_IRWXG | S_IRWXO);
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static void serve(struct daemon *daemon, int client)
{
	struct pollfd sources[] = {
		{ .fd = client, .events = POLLIN },
		{ .fd = daemon->discovery.inotify, .events = POLLIN },
	};

	for (;;) {
		int ready = poll(sources, ARRAY_SIZE(sources),
				 discovery_timeout_ms(&daemon->discovery));

		if (ready < 0 && errno != EINTR)
			return;
		if (ready == 0 || (ready > 0 && sources[1].revents))
			discovery_update(&daemon->discovery);
		if (ready > 0 && sources[0].revents && !requests_serve_one(daemon, client))
			return;
	}
}

/* Any request gets the error as its answer. */
static void refuse(int client, const char *error)
{
	static struct message request;

	while (message_receive(client, &request))
		message_send(client, "error", error);
}

static int run(const char *rundir, int client)
{
	struct daemon daemon;
	char *error;
	int status;

	prepare_process();
	error = daemon_open(&daemon, rundir);
	if (error)
		refuse(client, error);
	else
		serve(&daemon, client);
	daemon_close(&daemon);
	/* The client does this too, unless it was killed. */
	private_rundir_remove(rundir);
	status = error ? EXIT_FAILURE : EXIT_SUCCESS;
	free(error);
	return status;
}

int main(int argc, char **argv)
{
	struct stat input;

	if (argc == 2 && strcmp(argv[1], "--version") == 0)
		return puts("lttctf-sessiond " PACKAGE_VERSION) < 0;
	if (argc == 2 && strcmp(argv[1], "--help") == 0)
		return fputs(usage, stdout) < 0;
	if (argc == 3 && strcmp(argv[1], "--private") == 0 && fstat(STDIN_FILENO, &input) == 0 &&
	    S_ISSOCK(input.st_mode))
		return run(argv[2], STDIN_FILENO);
	fputs(usage, stderr);
	return 2;
}
