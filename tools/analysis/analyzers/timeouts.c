#include "tools/analysis/analyzers/timeouts.h"

#include <errno.h>
#include <sys/socket.h>

#include "tools/analysis/analyzers/failure.h"
#include "tools/analysis/analyzers/rare-field.h"

/* For an older trace, which shows only that a timeout was set. */
#define ASSUMED_TIMEOUT_NS 20000000

#define MAX_ANCESTORS 16

/* 0 for none. */
struct limits {
	int64_t receive_ns;
	int64_t send_ns;
};

static uint64_t key_of(const struct process *process, int64_t fd)
{
	return (uint64_t)process->index << 32 | (uint32_t)fd;
}

static struct limits limits_of(const struct timeouts *timeouts, const struct event *event)
{
	const struct process *process = event->process;

	for (int i = 0; process && i < MAX_ANCESTORS; i++) {
		const struct limits *limits = map_find(
			&timeouts->sockets, key_of(process, event_number(event, FIELD_FD)));

		if (limits)
			return *limits;
		process = process->predecessor ?: process->parent;
	}
	return (struct limits){ 0 };
}

static void set(struct timeouts *timeouts, const struct event *event, enum field fd,
		struct limits limits)
{
	if (!timeouts->sockets.extra_words)
		timeouts->sockets = MAP_OF(struct limits);
	*(struct limits *)map_get(&timeouts->sockets,
				  key_of(event->process, event_number(event, fd))) = limits;
}

static void follow_option(struct timeouts *timeouts, const struct event *event)
{
	int64_t option = rare_number(event, "optname", 0);
	struct limits limits = limits_of(timeouts, event);

	if (rare_number(event, "level", 0) != SOL_SOCKET ||
	    (option != SO_RCVTIMEO && option != SO_SNDTIMEO))
		return;
	*(option == SO_RCVTIMEO ? &limits.receive_ns : &limits.send_ns) =
		rare_number(event, "timeout_ns", ASSUMED_TIMEOUT_NS);
	set(timeouts, event, FIELD_FD, limits);
}

void timeouts_follow(struct timeouts *timeouts, const struct event *event)
{
	if (event_number(event, FIELD_ERRNO))
		return;
	if (event_class_is_one_of(event->class, "setsockopt"))
		follow_option(timeouts, event);
	else if (!timeouts->sockets.count)
		return;
	else if (event_class_is_one_of(event->class, "accept accept4 dup dup2 dup3"))
		set(timeouts, event, FIELD_RESULT, limits_of(timeouts, event));
	else if (event_class_is_one_of(event->class, "close fclose"))
		set(timeouts, event, FIELD_FD, (struct limits){ 0 });
}

int timeouts_failure(const struct timeouts *timeouts, const struct event *event)
{
	int error = timeouts->sockets.count ? (int)event_number(event, FIELD_ERRNO) : 0;
	int failure = event_failure(event);
	struct limits limits;
	int64_t ns;

	if (failure || !event->span || error != EAGAIN)
		return failure;
	limits = limits_of(timeouts, event);
	ns = event_class_is_one_of(event->class, "write writev send sendto sendmsg sendmmsg") ?
		     limits.send_ns :
		     limits.receive_ns;
	/* The kernel counts in ticks, so allow for a wait that is somewhat shorter. */
	return ns > 0 && span_elapsed(event->span, event->time) > (uint64_t)ns / 2 ?
		       FAILURE_TIMED_OUT :
		       0;
}
