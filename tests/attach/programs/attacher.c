/*
 * Usage: attacher [OPTION]... PID SHIM [SETTING]...
 * Calls tools/attach/ and nothing else of lttctf. It prints the pause in microseconds or the
 * message, and exits with the status.
 *   -c       only check
 *   -d       despite a seccomp filter
 *   -p MS    patience
 *   -n N     after the Nth call of ptrace, do one of the following, and make the file `acted`:
 *   -k       kill the command
 *   -K       kill the command and its child
 *   -s SIG   send the target this signal
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "tools/attach/attach.h"
#include "tools/common/buffer.h"

/* Writing the stub takes over a hundred calls, which are all alike. */
#define WRITES_PER_COUNT 50

static struct attach_request request;
static int calls_left, action, signal_number;
static pid_t command;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
long __real_ptrace(enum __ptrace_request what, pid_t tid, void *address, void *data);
long __wrap_ptrace(enum __ptrace_request what, pid_t tid, void *address, void *data);

long __wrap_ptrace(enum __ptrace_request what, pid_t tid, void *address, void *data)
{
	static int writes;
	long result = __real_ptrace(what, tid, address, data);

	/* After that, a signal races with the restart of the call as it does with any call. */
	if (what == PTRACE_DETACH && action == 's')
		return result;
	if (tid == getpid() || (what == PTRACE_POKETEXT && writes++ % WRITES_PER_COUNT) ||
	    --calls_left != 0)
		return result;
	close(creat("acted", 0600));
	if (action == 's')
		kill(request.pid, signal_number);
	else
		kill(command, SIGKILL);
	if (action == 'K')
		raise(SIGKILL);
	return result;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static int number(const char *text)
{
	return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
	struct buffer settings = { 0 };
	struct attach_result result;
	bool is_check = false;

	for (int option; (option = getopt(argc, argv, "cdp:n:kKs:")) != -1;) {
		is_check |= option == 'c';
		request.is_despite_seccomp |= option == 'd';
		if (option == 'p')
			request.patience_ms = (unsigned int)number(optarg);
		if (option == 'n')
			calls_left = number(optarg);
		if (option == 's')
			signal_number = number(optarg);
		if (strchr("kKs", option))
			action = option;
	}
	if (argc < optind + 2)
		return 100;
	for (int i = optind + 2; i < argc; i++) {
		buffer_add_text(&settings, argv[i]);
		buffer_add_byte(&settings, '\n');
	}
	buffer_add_byte(&settings, '\0');
	command = getpid();
	request.pid = number(argv[optind]);
	request.shim = argv[optind + 1];
	request.settings = settings.data;
	if ((is_check ? attach_check : attach_process)(&request, &result))
		puts(result.message);
	else if (is_check)
		printf("rundir=%s.\n", result.rundir ?: "");
	else
		printf("%d\n", (int)(result.pause_ns / 1000));
	attach_result_free(&result);
	free(settings.data);
	return (int)result.status;
}
