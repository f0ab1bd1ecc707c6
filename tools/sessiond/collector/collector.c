#include "tools/sessiond/collector/collector.h"

#include <errno.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "liblttctf/shared/doorbell.h"
#include "tools/sessiond/collector/chunks.h"
#include "tools/sessiond/collector/flight.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/collector/tsan.h"
#include "tools/sessiond/session/control-file.h"

/* How long the last events of a thread that has gone quiet stay in its ring. */
#define TICK_NS (100 * LTTCTF_NS_PER_MS)
#define QUIET_TICK_NS (300 * LTTCTF_NS_PER_MS) /* when the last tick found nothing */
#define WATCHED_TICK_NS (40 * LTTCTF_NS_PER_MS)
#define IDLE_TICK_NS (2 * LTTCTF_NS_PER_SECOND)
#define SHORTEST_NAP_NS LTTCTF_NS_PER_MS
#define RETRY_NS (10 * LTTCTF_NS_PER_MS)

/* How often every process is asked whether it has ended, in case no sign of that came. */
#define CENSUS_NS (2 * LTTCTF_NS_PER_SECOND)

struct job {
	struct cds_wfcq_node node;
	void (*run)(void *context);
	void *context;
	sem_t done;
};

static void run_jobs(struct collector *collector)
{
	struct cds_wfcq_node *node;

	while ((node = __cds_wfcq_dequeue_blocking(&collector->jobs, &collector->jobs_tail))) {
		struct job *job = caa_container_of(node, struct job, node);

		handoff_take(job);
		job->run(job->context);
		sem_post(&job->done);
	}
}

static uint64_t sooner(uint64_t one, uint64_t other)
{
	return one < other ? one : other;
}

static uint64_t tick_length(const struct collector *collector, bool is_quiet)
{
	uint64_t length = IDLE_TICK_NS;

	FOR_EACH_SESSION(session, &collector->table) {
		if (session->kind == SESSION_WATCH)
			length = WATCHED_TICK_NS;
		else if (session->state->phase == PHASE_RUNNING)
			length = sooner(length, is_quiet ? QUIET_TICK_NS : TICK_NS);
	}
	return length;
}

static uint64_t time_to_appointment(const struct session *session)
{
	uint64_t due_ns = session->chunk_began_ns + session->options.rotate_every_ns;
	uint64_t now = lttctf_monotonic_ns();

	if (!session_is_open(session))
		return UINT64_MAX;
	if (session->flight.wanted_for)
		return RETRY_NS;
	if (session->options.rotate_every_ns)
		return due_ns > now ? due_ns - now : 0;
	due_ns = session->flight.resting_until_ns;
	return due_ns > now ? due_ns - now : UINT64_MAX;
}

/* Returns how long the session can be left alone. */
static uint64_t tend_session(struct collector *collector, struct session *session, bool ticks)
{
	uint64_t stalled_ns;

	/* Also with nothing to store, since a later snapshot needs the pairs of this moment. */
	calibration_now(&session->state->calibration);
	if (session_is_open(session) && session->options.flight)
		flight_tend(collector, session);
	else if (session_is_open(session) && chunk_is_due(session) &&
		 chunk_rotate(collector, session))
		return 0;
	if (session->store.kind != STORE_LINK)
		return time_to_appointment(session);
	if (ticks && session->kind == SESSION_WATCH)
		link_pause(&session->link, session->state->totals.lost);
	link_tend(&session->link, &session->state->totals);
	/* We sleep on a futex and so cannot poll. The longer it has stalled, the rarer the tries.
	 */
	stalled_ns = link_stalled_ns(&session->link);
	return stalled_ns ? SHORTEST_NAP_NS + stalled_ns / 4 : time_to_appointment(session);
}

static void *run(void *argument)
{
	struct collector *collector = argument;
	struct lttctf_doorbell *doorbell = collector->workspace.doorbell;
	uint64_t last_tick = lttctf_monotonic_ns();
	uint64_t last_census = 0;
	uint32_t progress_at_tick = 0;
	bool is_quiet = false;

	fleet_register_thread();
	for (;;) {
		/* Read before looking for work. Pairs with lttctf_doorbell_ring(). */
		uint32_t heard = atomic_load(&doorbell->rings);
		uint64_t now = lttctf_monotonic_ns();
		uint64_t nap_ns;
		bool ticks;
		bool is_census;
		bool is_complete;

		run_jobs(collector);
		if (collector->is_stopping)
			break;
		ticks = now - last_tick >= tick_length(collector, is_quiet);
		is_census = ticks && now - last_census >= CENSUS_NS;
		last_tick = ticks ? now : last_tick;
		last_census = is_census ? now : last_census;

		is_complete = round_collect(collector, ticks ? DRAIN_ALL : DRAIN_FULL_SUB_BUFFERS,
					    is_census);
		if (ticks) {
			is_quiet = progress_at_tick == doorbell->progress;
			progress_at_tick = doorbell->progress;
		}
		nap_ns = sooner(last_tick + tick_length(collector, is_quiet) - now,
				is_complete ? UINT64_MAX : RETRY_NS);
		FOR_EACH_SESSION(session, &collector->table)
			nap_ns = sooner(nap_ns, tend_session(collector, session, ticks));
		fleet_remove_spent(&collector->fleet);
		doorbell_wait(doorbell, heard, nap_ns);
	}
	fleet_unregister_thread();
	return NULL;
}

static void destroy(struct collector *collector)
{
	fleet_close(&collector->fleet);
	fleet_unregister_thread();
	fd_close(&collector->news);
	free(collector);
}

struct collector *collector_start(int rundir, struct lttctf_doorbell *doorbell)
{
	struct collector *collector = must_have(aligned_alloc(64, sizeof(*collector)));
	int error;

	memset(collector, 0, offsetof(struct collector, workspace));
	fleet_register_thread();
	fleet_open(&collector->fleet, rundir);
	collector->workspace.doorbell = doorbell;
	__cds_wfcq_init(&collector->jobs, &collector->jobs_tail);
	collector->news = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	error = collector->news < 0 ? errno :
				      pthread_create(&collector->thread, NULL, run, collector);
	if (!error)
		return collector;
	destroy(collector);
	errno = error;
	return NULL;
}

void collector_wake(struct collector *collector)
{
	lttctf_doorbell_ring(collector->workspace.doorbell);
}

void collector_run(struct collector *collector, void (*job)(void *context), void *context)
{
	struct job queued = { .run = job, .context = context };

	cds_wfcq_node_init(&queued.node);
	sem_init(&queued.done, 0, 0);
	handoff_give(&queued);
	cds_wfcq_enqueue(&collector->jobs, &collector->jobs_tail, &queued.node);
	collector_wake(collector);
	TEMP_FAILURE_RETRY(sem_wait(&queued.done));
	sem_destroy(&queued.done);
}

static void stop(void *collector)
{
	((struct collector *)collector)->is_stopping = true;
}

void collector_stop(struct collector *collector)
{
	collector_run(collector, stop, collector);
	pthread_join(collector->thread, NULL);
	destroy(collector);
}
