#include "tools/ctl/target/await.h"

#include <poll.h>
#include <sys/param.h>

#include "liblttctf/shared/clock.h"
#include "tools/ctl/cli/interrupt.h"

/* Signals and the ends of processes are polled, which needs no descriptor for each. */
#define POLL_NS (25 * LTTCTF_NS_PER_MS)

static bool has_living(struct targets *targets)
{
	FOR_EACH_TARGET(target, targets) {
		if (!target->is_left_out && target_is_alive(target))
			return true;
	}
	return false;
}

/* /proc no longer says whose child an orphan was, but the daemon knows which it traces. */
static bool add_later_children(struct targets *targets, struct connection *daemon)
{
	struct pairs reply = { 0 };

	if (targets->no_follow)
		return false;
	daemon->hides_notices = true;
	connection_ask(daemon, request_for("status", daemon->session), &reply);
	daemon->hides_notices = false;
	FOR_EACH_PAIR(pair, &reply) {
		char *has_ended;
		long pid = strtol(pair->value, &has_ended, 10);

		if (pair_is(pair, "process") && !strtol(has_ended, NULL, 10))
			targets_add(targets, (int32_t)pid);
	}
	pairs_free(&reply);
	return has_living(targets);
}

enum await_result targets_await(struct targets *targets, struct connection *daemon,
				struct scanner *scanner, uint64_t duration_ns)
{
	uint64_t start_ns = lttctf_monotonic_ns();

	for (;;) {
		struct pollfd sources[] = { { daemon->socket, .events = POLLIN },
					    { scanner->listener, .events = POLLIN } };
		uint64_t spent_ns = lttctf_monotonic_ns() - start_ns;
		uint64_t pause_ns = duration_ns ? MIN(duration_ns - spent_ns, POLL_NS) : POLL_NS;

		if (daemon->socket < 0)
			return AWAIT_NO_SESSION;
		if (interrupt_take())
			return AWAIT_INTERRUPTED;
		if (duration_ns && spent_ns >= duration_ns)
			return AWAIT_TIME_IS_UP;
		if (!has_living(targets) && !add_later_children(targets, daemon))
			return AWAIT_ALL_ENDED;
		ppoll(sources, ARRAY_SIZE(sources), &(struct timespec){ .tv_nsec = (long)pause_ns },
		      NULL);
		if (sources[0].revents)
			connection_restart_daemon(daemon);
		else if (sources[1].revents)
			scanner_serve(scanner, daemon);
	}
}
