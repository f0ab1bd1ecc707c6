/* lttctf-probe: records what can be seen of processes from outside. The daemon starts it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/follow.h"
#include "tools/probe/lifecycle.h"
#include "tools/probe/output.h"
#include "tools/probe/perf.h"
#include "tools/probe/poll.h"
#include "tools/probe/process-info.h"
#include "tools/probe/requests.h"
#include "tools/probe/source.h"
#include "tools/protocol/probe.h"
#include "tools/protocol/protocol.h"

static void raise_limit(int resource)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(resource, &limit);
	}
}

/* It ends with the daemon, so that a signal to a whole job or service cuts no trace short. */
static void prepare_process(void)
{
	static const int ignored[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ };

	for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
		signal(ignored[i], SIG_IGN);
	raise_limit(RLIMIT_NOFILE);
	raise_limit(RLIMIT_MEMLOCK);
}

static struct lttctf_control *map_control(void)
{
	int fd = openat(PROBE_RUNDIR_FD, LTTCTF_CONTROL_NAME, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	void *control = mmap(NULL, sizeof(struct lttctf_control), PROT_READ | PROT_WRITE,
			     MAP_SHARED, fd, 0);

	if (fd >= 0)
		close(fd);
	return control == MAP_FAILED ? NULL : control;
}

static void add_event_types(void)
{
	process_info_add_types();
	FOR_EACH_SOURCE(source) {
		for (struct event_type *const *type = source->events; *type; type++)
			event_type_add(*type);
	}
}

/* Returns false when the daemon has gone. */
static bool serve_request(void)
{
	struct pairs request = { 0 };
	struct pairs reply = { 0 };
	bool is_connected = message_receive(STDIN_FILENO, &request, NULL, NULL);

	if (is_connected && request_answer(&request)) {
		emit_take_messages(&reply);
		is_connected = message_send(STDIN_FILENO, &reply, NULL, NULL);
	}
	pairs_free(&request);
	pairs_free(&reply);
	return is_connected;
}

static void run(int epoll)
{
	struct epoll_event event = { .events = EPOLLIN, .data.u32 = true };
	bool has_request;

	epoll_ctl(epoll, EPOLL_CTL_ADD, STDIN_FILENO, &event);
	do {
		uint64_t pause_ns = probe_poll(false);
		struct epoll_event ready[16];
		int count;

		perf_catch_up();
		lifecycle_sweep();
		count = epoll_wait(epoll, ready, ARRAY_SIZE(ready),
				   (int)((pause_ns + LTTCTF_NS_PER_MS - 1) / LTTCTF_NS_PER_MS));
		has_request = false;
		for (int i = 0; i < count; i++)
			has_request |= ready[i].data.u32;
	} while (!has_request || serve_request());
	probe_poll(true);
	FOR_EACH_PROCESS(process)
		output_close(process);
	TELL_SOURCES(finish);
}

int main(int argc, char **argv)
{
	struct lttctf_control *control;
	struct stat input;
	int epoll;

	if (argc == 2 && strcmp(argv[1], "--version") == 0)
		return puts(PROBE_NAME " " PACKAGE_VERSION) < 0;
	if (argc != 3 || fstat(STDIN_FILENO, &input) < 0 || !S_ISSOCK(input.st_mode)) {
		say(PROBE_NAME " is for the daemon to start; try `lttctf report cpu -- PROGRAM`");
		return 2;
	}
	if (strcmp(argv[1], PACKAGE_VERSION) != 0)
		return PROBE_EXIT_OTHER_VERSION;
	prepare_process();
	control = map_control();
	epoll = epoll_create1(EPOLL_CLOEXEC);
	if (!control || epoll < 0)
		return EXIT_FAILURE;
	probe_clock_start(&control->header.clock_origin);
	add_event_types();
	output_init(PROBE_RUNDIR_FD, argv[2], &control->doorbell);
	follow_init(epoll);
	TELL_SOURCES(start, epoll);
	requests_init(PROBE_RUNDIR_FD, control);
	run(epoll);
	return EXIT_SUCCESS;
}
