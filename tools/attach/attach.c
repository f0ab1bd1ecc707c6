/*
 * A child of our own does the attaching. Killing or stopping lttctf then cannot catch a thread in
 * the few microseconds between its stop and the repair of its call.
 */
#include "tools/attach/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/attach/refusals.h"
#include "tools/attach/search.h"
#include "tools/common/alloc.h"
#include "tools/common/io.h"

#define DEFAULT_PATIENCE_MS 2000
#define NS_PER_MS UINT64_C(1000000)
#define MAX_IMAGES 8

/* Less than PIPE_BUF, so it arrives whole. */
struct answer {
	struct attach_result result;
	char message[2048];
};

void attach_result_free(struct attach_result *result)
{
	free(result->message);
	free(result->rundir);
	result->message = result->rundir = NULL;
}

enum attach_status attach_check(const struct attach_request *request, struct attach_result *result)
{
	struct tracee tracee;

	refusals_check(request, &tracee, result);
	tracee_close(&tracee);
	return result->status;
}

/* Attachers take turns, by a lock on the process's directory. It lasts until we exit. */
static void await_turn(int32_t pid, uint64_t deadline_ns)
{
	char *path = xformat("/proc/%d", pid);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	/* Anyone can hold it, so it is no reason to fail. */
	while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK &&
	       lttctf_monotonic_ns() < deadline_ns)
		usleep(1000);
	free(path);
}

static void attach_here(const struct attach_request *request, uint64_t patience_ns, pid_t parent,
			struct attach_result *result)
{
	uint64_t deadline_ns;

	await_turn(request->pid, lttctf_monotonic_ns() + patience_ns);
	deadline_ns = lttctf_monotonic_ns() + patience_ns;
	for (int image = 1;; image++) {
		struct tracee tracee;
		bool is_stale = false;

#ifdef __x86_64__
		if (refusals_check(request, &tracee, result) == ATTACH_OK)
			is_stale = search_and_load(request, &tracee, deadline_ns, parent, result) ==
				   ATTACH_GONE;
#else
		(void)deadline_ns, (void)parent;
		refusals_check(request, &tracee, result);
#endif
		tracee_close(&tracee);
		if (!is_stale || image == MAX_IMAGES)
			return;
		attach_result_free(result);
	}
}

static __attribute__((noreturn)) void run_child(const struct attach_request *request,
						uint64_t patience_ns, pid_t parent, int pipe)
{
	struct answer answer = { 0 };
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, ATTACHER_NAME);
	/* It may outlive lttctf, and must not keep a session or a pipeline open. */
	if (pipe > 0)
		close_fds(0, (unsigned int)pipe - 1);
	close_fds((unsigned int)pipe + 1, ~0U);
	attach_here(request, patience_ns, parent, &answer.result);
	snprintf(answer.message, sizeof(answer.message), "%s", answer.result.message ?: "");
	write_all(pipe, &answer, sizeof(answer));
	_exit(0);
}

static bool is_readable_by(int fd, uint64_t deadline_ns)
{
	struct pollfd ready = { .fd = fd, .events = POLLIN };

	for (uint64_t now; (now = lttctf_monotonic_ns()) < deadline_ns;) {
		if (poll(&ready, 1, (int)((deadline_ns - now) / NS_PER_MS) + 1) > 0)
			return true;
	}
	return poll(&ready, 1, 0) > 0;
}

static void take_answer(const struct attach_request *request, uint64_t patience_ns, pid_t child,
			int pipe, struct attach_result *result)
{
	uint64_t longest_ns = 2 * patience_ns + (LOAD_PATIENCE_MS + 1000) * NS_PER_MS;
	struct answer answer;

	/* The child stays, to release the thread properly when it does stop. */
	if (!is_readable_by(pipe, lttctf_monotonic_ns() + longest_ns)) {
		refuse(request, result, ATTACH_NO_SAFE_MOMENT,
		       "has a thread that does not pause, as when a disk or a server hangs; `lttctf "
		       "report threads -p %d` shows where it is",
		       request->pid);
		return;
	}
	if (read(pipe, &answer, sizeof(answer)) == sizeof(answer)) {
		result->status = answer.result.status;
		result->pause_ns = answer.result.pause_ns;
		result->message = result->status ? xstrdup(answer.message) : NULL;
	} else {
		refuse(request, result, ATTACH_FAILED,
		       "may not be attached, since " ATTACHER_NAME " was killed; try again");
	}
	while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
		;
}

enum attach_status attach_process(const struct attach_request *request,
				  struct attach_result *result)
{
	uint64_t patience_ns = (request->patience_ms ?: DEFAULT_PATIENCE_MS) * NS_PER_MS;
	pid_t parent = getpid();
	int ends[2];
	pid_t child;

	*result = (struct attach_result){ 0 };
	if (pipe2(ends, O_CLOEXEC) < 0)
		return refuse(request, result, ATTACH_FAILED, "cannot be attached: pipe: %s",
			      strerror(errno));
	child = fork();
	if (child == 0)
		run_child(request, patience_ns, parent, ends[1]);
	if (child < 0)
		refuse(request, result, ATTACH_FAILED, "cannot be attached: fork: %s",
		       strerror(errno));
	close(ends[1]);
	if (child > 0)
		take_answer(request, patience_ns, child, ends[0], result);
	close(ends[0]);
	return result->status;
}
