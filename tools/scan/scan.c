/* A child of our own scans, as one attaches: no signal to lttctf can then leave a thread harmed. */
#include "tools/scan/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/attach/refusals.h"
#include "tools/common/io.h"
#include "tools/common/procfs.h"
#include "tools/protocol/protocol.h"
#include "tools/scan/kind-list.h"
#include "tools/scan/roots.h"

#define NOT_SCANNED "was not scanned for lost blocks, because %s"

/* A thread that is inside malloc() may have its heap half changed. */
#define MAX_COPIES 4
#define RETRY_PAUSE_US 5000

/* No copy is faster, so a process that is too large for this is not even paused. */
#define MOST_BYTES_PER_NS 4

/* The work on the copy is given up after this, since a damaged heap could make it very slow. */
#define WORK_SECONDS 30
#define FEWEST_BYTES_PER_SECOND (1 << 20)

struct scan {
	const struct scan_request *request;
	struct tracee tracee;
	struct held_threads threads;
	struct memory memory;
	struct heap heap;
	uint64_t paused_ns;
	const char *problem;
};

static struct range range_of(const struct remote_module *module)
{
	return module ? (struct range){ module->start, module->size & -WORD } : (struct range){ 0 };
}

/* The other threads of an exiting process could find what its destructors have destroyed. */
static void release(struct scan *scan)
{
	if (scan->request->waiting_socket >= 0) {
		shutdown(scan->request->waiting_socket, SHUT_RDWR);
		if (scan->threads.count > 1)
			threads_await_first(&scan->threads);
	}
	threads_release(&scan->threads);
}

/* A thread that never stops, as when a disk hangs, ends us, and that releases the others. */
static const char *pause_and_copy(struct scan *scan)
{
	const struct scan_request *request = scan->request;
	uint64_t start_ns = lttctf_monotonic_ns();
	uint64_t deadline_ns = start_ns + request->max_pause_ns;
	const char *problem;

	alarm((unsigned int)(request->max_pause_ns / LTTCTF_NS_PER_SECOND) + 2);
	if (request->waiting_socket >= 0)
		threads_add_waiting(&scan->threads, &scan->tracee, request->exit.tid,
				    request->exit.stack_start);
	problem = threads_pause(&scan->threads, &scan->tracee, deadline_ns);
	start_ns = lttctf_monotonic_ns();
	problem = problem ?: memory_copy(&scan->memory, &scan->tracee, deadline_ns);
	scan->paused_ns = start_ns + (lttctf_monotonic_ns() - start_ns) / 2;
	alarm(WORK_SECONDS + (unsigned int)(scan->memory.size / FEWEST_BYTES_PER_SECOND));
	return problem ?: threads_check_unmoved(&scan->threads);
}

/* Returns whether to try again. A process that runs on is released first, to keep its pause short.
 */
static bool try_reading(struct scan *scan, bool is_last)
{
	int socket = scan->request->waiting_socket;
	bool tries_again;

	scan->threads.count = 0;
	memory_free(&scan->memory);
	heap_free(&scan->heap);
	scan->problem = pause_and_copy(scan);
	if (socket < 0 || scan->threads.count == 1)
		release(scan);
	if (!scan->problem)
		heap_read(&scan->heap, &scan->memory, range_of(scan->tracee.libc));
	tries_again = scan->heap.has_unreadable_part && !is_last &&
		      (socket < 0 || scan->threads.count > 1);
	if (tries_again)
		threads_release(&scan->threads);
	else
		release(scan);
	return tries_again;
}

static const char *read_heap(struct scan *scan)
{
	int32_t pid = scan->request->pid;
	char status[TASK_TEXT_SIZE] = "";

	if (tracee_open(&scan->tracee, pid, procfs_living_thread(pid)) < 0 ||
	    scan->tracee.memory < 0)
		return "lttctf may not read its memory, or it had ended; try as root";
	if (heap_is_foreign(&scan->tracee))
		return "only glibc's allocator can be scanned; run it with that one";
	task_read_file(scan->tracee.tid, "status", status);
	if ((task_field(status, "RssAnon:", 10) << 10) / MOST_BYTES_PER_NS >
	    scan->request->max_pause_ns)
		return SCAN_TOO_SLOW;
	for (int copy = 1; try_reading(scan, copy == MAX_COPIES); copy++)
		usleep(RETRY_PAUSE_US);
	return scan->problem;
}

static void scan_here(const struct scan_request *request, struct pairs *result)
{
	struct scan scan = { .request = request };
	struct marker marker = { &scan.heap, .memory = &scan.memory };
	const char *problem = read_heap(&scan);

	pairs_add_number(result, "ns", scan.paused_ns ?: lttctf_monotonic_ns());
	if (problem) {
		pairs_adopt(result, "note", xformat(NOT_SCANNED, problem));
	} else {
		roots_mark(&marker, &scan.threads, range_of(scan.tracee.libc),
			   range_of(scan.tracee.shim));
		mark_finish(&marker);
		kind_list_add(&scan.heap, &scan.memory, result);
	}
	for (size_t i = 0; i < scan.threads.count && !pairs_find(result, "note"); i++) {
		if (scan.threads.items[i].is_partly_known)
			pairs_add(result, "note",
				  "has a thread that could not be paused, so a block that only its "
				  "registers point to counts as lost");
	}
	if (scan.heap.has_unreadable_part && !pairs_find(result, "note"))
		pairs_add(result, "note",
			  "has a heap that is damaged or not glibc's, so its blocks are unknown");
	free(scan.threads.items);
	memory_free(&scan.memory);
	heap_free(&scan.heap);
	tracee_close(&scan.tracee);
}

static __attribute__((noreturn)) void run_child(const struct scan_request *request, int socket)
{
	int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	struct pairs result = { 0 };
	sigset_t blocked;

	/* If the copy makes memory run out, the kernel must choose us and not the program. */
	write_all(score, "1000", strlen("1000"));
	sigfillset(&blocked);
	sigdelset(&blocked, SIGALRM);
	signal(SIGALRM, SIG_DFL);
	setsid();
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	prctl(PR_SET_NAME, ATTACHER_NAME);
	scan_here(request, &result);
	alarm(0);
	message_send(socket, &result, NULL, NULL);
	_exit(EXIT_SUCCESS);
}

void scan_process(const struct scan_request *request, struct pairs *result)
{
	int ends[2] = { -1, -1 };
	pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();

	if (child == 0) {
		close(ends[0]);
		run_child(request, ends[1]);
	}
	close(ends[1]);
	close(request->waiting_socket);
	if (child < 0 || !message_receive(ends[0], result, NULL, NULL)) {
		pairs_add_number(result, "ns", lttctf_monotonic_ns());
		pairs_adopt(result, "note",
			    xformat(NOT_SCANNED,
				    child < 0 ?
					    "lttctf could not start a process" :
					    "a thread did not pause, or memory or time ran out"));
	}
	close(ends[0]);
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}
