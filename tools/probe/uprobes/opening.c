#include "tools/probe/uprobes/opening.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "tools/common/map.h"
#include "tools/probe/perf-set.h"
#include "tools/probe/perf.h"
#include "tools/remote/registers.h"

#define PATIENCE_SECONDS 1

struct opening {
	struct opening *next;
	bool has_ended;
	struct perf_event events[]; /* as perf_rings */
};

struct owner {
	const struct batch *batch;
	const struct perf_ring *ring;
	int fd;
};

static struct map by_id = MAP_OF(struct owner);
static pthread_t closer;
static bool is_closing;

/*
 * The kernel may swap the inherited events of two tasks, and then takes the probes out of one when
 * the other ends. Since Linux 6.12 it does not if samples hold the count. Before, each process
 * needs events of its own.
 */
static bool samples_have_count(void)
{
	struct perf_event_attr attributes = perf_base_attributes();
	static int answer = -1;

	attributes.inherit = 1;
	attributes.sample_type |= PERF_SAMPLE_READ;
	if (answer < 0)
		answer = perf_is_accepted(attributes);
	return answer;
}

static struct perf_event_attr attributes_for(const struct batch *batch, bool follows_children)
{
	struct perf_event_attr attributes = perf_inherited_attributes(follows_children);

	attributes.type = PERF_TYPE_TRACEPOINT;
	attributes.config = batch->tracefs_id;
	attributes.sample_period = 1;
	attributes.sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER |
				  (samples_have_count() ? PERF_SAMPLE_READ : 0) |
				  (batch->has_stack ? PERF_SAMPLE_STACK_USER : 0);
	attributes.sample_regs_user = REMOTE_PERF_REGISTERS;
	attributes.sample_stack_user = batch->has_stack ? perf_rings.stack_bytes : 0;
	return attributes;
}

const void *opening_record_of(const struct perf_ring *ring)
{
	const uint64_t *at = (const void *)(ring->id + 1);

	/* Any kernel that gives the count gives the count of lost records after it. */
	return samples_have_count() ? at + 2 : at;
}

static void forget(struct opening *opening, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		perf_rings.items[i].lost_by_closed_sets += perf_lost_by(opening->events[i].fd);
		map_remove(&by_id, map_find(&by_id, opening->events[i].id));
	}
}

static void close_events(struct opening *opening, size_t count)
{
	for (size_t i = 0; i < count; i++)
		close(opening->events[i].fd);
	free(opening);
}

int opening_add(struct batch *batch, int32_t tid, bool follows_children)
{
	const struct perf_event_attr attributes = attributes_for(batch, follows_children);
	struct opening *opening =
		xcalloc(1, sizeof(*opening) + perf_rings.count * sizeof(opening->events[0]));

	for (size_t i = 0; i < perf_rings.count; i++) {
		struct perf_event *event = &opening->events[i];
		int error = perf_event_open_in(event, &attributes, tid, &perf_rings.items[i]);

		if (error) {
			forget(opening, i);
			close_events(opening, i);
			return error;
		}
		*(struct owner *)map_get(&by_id, event->id) =
			(struct owner){ batch, &perf_rings.items[i], event->fd };
	}
	opening->next = batch->openings;
	batch->openings = opening;
	return 0;
}

const struct batch *opening_batch_of(uint64_t event_id)
{
	const struct owner *owner = map_find(&by_id, event_id);

	return owner ? owner->batch : NULL;
}

/* The last one stays, since closing that is what takes long. */
void openings_close_ended(struct batch *batch)
{
	for (struct opening *opening = batch->openings; opening; opening = opening->next) {
		struct pollfd event = { .fd = opening->events[0].fd };

		opening->has_ended =
			opening->next && poll(&event, 1, 0) > 0 && (event.revents & POLLHUP);
	}
	perf_catch_up();
	for (struct opening **link = &batch->openings, *opening; (opening = *link);) {
		if (!opening->has_ended) {
			link = &opening->next;
			continue;
		}
		*link = opening->next;
		forget(opening, perf_rings.count);
		close_events(opening, perf_rings.count);
	}
}

struct closing {
	struct batch *list;
	bool has_earlier;
	pthread_t earlier;
};

static void *close_batches(void *context)
{
	struct closing *closing = context;

	for (struct batch *batch; (batch = closing->list);) {
		for (struct opening *opening; (opening = batch->openings);) {
			batch->openings = opening->next;
			close_events(opening, perf_rings.count);
		}
		closing->list = batch->next;
		batch_remove(batch);
	}
	if (closing->has_earlier)
		pthread_join(closing->earlier, NULL);
	free(closing);
	return NULL;
}

void openings_close_all(struct batch *list)
{
	struct closing *closing;
	struct timespec deadline;

	if (!list)
		return;
	for (const struct batch *batch = list; batch; batch = batch->next) {
		for (struct opening *opening = batch->openings; opening; opening = opening->next)
			forget(opening, perf_rings.count);
	}
	closing = xcalloc(1, sizeof(*closing));
	*closing = (struct closing){ list, is_closing, closer };
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += PATIENCE_SECONDS;
	is_closing = pthread_create(&closer, NULL, close_batches, closing) == 0;
	if (is_closing)
		is_closing = pthread_timedjoin_np(closer, NULL, &deadline) != 0;
	else
		close_batches(closing);
}

void openings_finish(void)
{
	if (is_closing)
		pthread_join(closer, NULL);
	is_closing = false;
}

void openings_add_lost(const struct perf_ring *ring, uint64_t *count)
{
	const struct owner *owner;

	MAP_FOR_EACH(owner, &by_id)
		*count += owner->ring == ring ? perf_lost_by(owner->fd) : 0;
}
