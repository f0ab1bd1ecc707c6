#include "tools/sessiond/session/probe-child.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/protocol/probe.h"
#include "tools/protocol/protocol.h"

#define WAIT_STEP_US 5000
/* It is taken to hang after so many steps in which it did not run, or so many in all. */
#define MAX_IDLE_STEPS 1600
#define MAX_STEPS 12000

/* The link names our folder even if an upgrade has replaced our file. */
static char *probe_path(void)
{
	char self[PATH_MAX] = "";

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
		snprintf(self, sizeof(self), "%s", (const char *)getauxval(AT_EXECFN));
	return xformat("%s/" PROBE_NAME, dirname(self));
}

static int spawn(struct probe_child *child, char *path, int socket, int rundir)
{
	char *arguments[] = { path, PACKAGE_VERSION, (char *)child->rundir_path, NULL };
	posix_spawn_file_actions_t actions;
	int error;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, rundir, PROBE_RUNDIR_FD);
	/* Whoever reads our output must not have to wait for it. */
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	error = posix_spawn(&child->pid, path, &actions, NULL, arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

char *probe_child_start(struct probe_child *child, int rundir)
{
	const struct timeval step = { .tv_usec = WAIT_STEP_US };
	char *path = probe_path();
	char *failure = NULL;
	int ends[2];
	int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? errno : 0;

	if (!error) {
		setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &step, sizeof(step));
		setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &step, sizeof(step));
		child->socket = ends[0];
		child->starts++;
		error = spawn(child, path, ends[1], rundir);
		close(ends[1]);
		if (error)
			close(ends[0]);
	}
	if (error) {
		child->pid = 0;
		failure = xformat("could not be started as %s: %s; %s", path, strerror(error),
				  error == ENOENT ? "run `make install` again" :
						    "check ulimit -u and ulimit -n");
	}
	free(path);
	return failure;
}

static char *reap(struct probe_child *child, bool hangs)
{
	int status = 0;

	/* If it is exiting already, this leaves its status as it is. */
	kill(child->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
	close(child->socket);
	child->pid = 0;
	if (hangs)
		return xstrdup("did not answer, and was ended");
	if (WIFSIGNALED(status))
		return xformat("was ended by signal %d", WTERMSIG(status));
	if (WEXITSTATUS(status) == PROBE_EXIT_OTHER_VERSION)
		return xstrdup("is of another version than the daemon; run `lttctf shutdown`, or "
			       "install both again");
	return xformat("exited with status %d", WEXITSTATUS(status));
}

char *probe_child_check(struct probe_child *child)
{
	if (child->ending_pid && waitpid(child->ending_pid, NULL, WNOHANG))
		child->ending_pid = 0;
	if (!child->pid ||
	    (recv(child->socket, &(char){ 0 }, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN))
		return NULL;
	return reap(child, false);
}

struct patience {
	pid_t pid;
	void (*meanwhile)(void *context);
	void *context;
	unsigned int steps;
	unsigned int idle_steps;
	uint64_t cpu_ns;
	bool has_run_out;
};

/* Steps are counted, and not time, so that being stopped along with it uses none up. */
static bool keeps_waiting(void *context)
{
	struct patience *patience = context;
	clockid_t clock;
	uint64_t cpu_ns = clock_getcpuclockid(patience->pid, &clock) ? 0 : lttctf_clock_ns(clock);

	patience->idle_steps = cpu_ns == patience->cpu_ns ? patience->idle_steps + 1 : 0;
	patience->cpu_ns = cpu_ns;
	patience->meanwhile(patience->context);
	patience->has_run_out =
		patience->idle_steps > MAX_IDLE_STEPS || ++patience->steps > MAX_STEPS;
	return !patience->has_run_out;
}

char *probe_child_send(struct probe_child *child, struct pairs request, bool awaits_reply,
		       void (*meanwhile)(void *context), void *context)
{
	struct patience patience = { child->pid, meanwhile, .context = context };
	struct pairs reply = { 0 };
	bool is_done =
		message_send(child->socket, &request, keeps_waiting, &patience) &&
		(!awaits_reply || message_receive(child->socket, &reply, keeps_waiting, &patience));

	pairs_add_all(&child->notices, &reply);
	pairs_free(&request);
	pairs_free(&reply);
	return is_done ? NULL : reap(child, patience.has_run_out);
}

void probe_child_stop(struct probe_child *child)
{
	if (!child->pid)
		return;
	if (child->ending_pid && kill(child->ending_pid, SIGKILL) == 0)
		TEMP_FAILURE_RETRY(waitpid(child->ending_pid, NULL, 0));
	close(child->socket);
	child->ending_pid = child->pid;
	child->pid = 0;
}
