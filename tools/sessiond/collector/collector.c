#include "tools/sessiond/collector/collector.h"

#include <errno.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "liblttctf/shared/doorbell.h"
#include "tools/sessiond/collector/chunks.h"
#include "tools/sessiond/collector/flight.h"
#include "tools/sessiond/collector/guest-doorbells.h"
#include "tools/sessiond/collector/guests.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/collector/tsan.h"
#include "tools/sessiond/session/control-file.h"
#include "tools/sessiond/collector/probe-link.h"

/* On each tick the collector also drains the sub-buffers that are not yet full. */
#define TICK_NS (100 * LTTCTF_NS_PER_MS)
#define QUIET_TICK_NS (300 * LTTCTF_NS_PER_MS) /* when the last tick found nothing */
#define IDLE_TICK_NS (2 * LTTCTF_NS_PER_SECOND)
#define SHORTEST_SLEEP_NS LTTCTF_NS_PER_MS
#define RETRY_NS (10 * LTTCTF_NS_PER_MS)

/* Every process is checked this often, in case inotify did not report its end. */
#define LIVENESS_CHECK_NS (2 * LTTCTF_NS_PER_SECOND)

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

		tsan_acquire(job);
		job->run(job->context);
		sem_post(&job->done);
	}
}

static uint64_t min_ns(uint64_t one, uint64_t other)
{
	return one < other ? one : other;
}

static uint64_t tick_length(const struct collector *collector, bool is_quiet)
{
	uint64_t length = IDLE_TICK_NS;

	FOR_EACH_SESSION(session, &collector->sessions) {
		if (session_is_live(session))
			length = FRAME_PAUSE_INTERVAL_NS;
		else if (session->state->phase == PHASE_RUNNING)
			length = min_ns(length, is_quiet ? QUIET_TICK_NS : TICK_NS);
	}
	return length;
}

static uint64_t time_to_deadline(const struct session *session)
{
	uint64_t due_ns = session->chunk_began_ns + session->options.rotate_every_ns;
	uint64_t now = lttctf_monotonic_ns();

	if (!session_is_open(session))
		return UINT64_MAX;
	if (session->options.flight)
		due_ns = flight_next_poll_ns(session);
	else if (!session->options.rotate_every_ns)
		return UINT64_MAX;
	return due_ns > now ? due_ns - now : 0;
}

/* Returns the time until the session must be polled again. */
static uint64_t poll_session(struct collector *collector, struct session *session, bool is_tick)
{
	uint64_t stalled_ns;

	/* Even with nothing to store, a later snapshot needs the clock pairs of this moment. */
	calibration_now(&session->state->calibration);
	if (session_is_open(session) && session->options.flight)
		flight_poll(collector, session);
	else if (session_is_open(session) && chunk_is_due(session) &&
		 chunk_rotate(collector, session))
		return 0;
	if (session->store.kind != STORE_PIPE)
		return time_to_deadline(session);
	if (is_tick && session_is_live(session) && session_is_open(session))
		pipe_sender_pause(&session->sender, session->drained_until,
				  session->state->totals.lost, session->rule_changes);
	pipe_sender_poll(&session->sender, &session->state->totals);
	/* We sleep on a futex and cannot poll the pipe, so retry with a growing delay. */
	stalled_ns = pipe_sender_stalled_ns(&session->sender);
	return stalled_ns ? SHORTEST_SLEEP_NS + stalled_ns / 4 : time_to_deadline(session);
}

static void begin_tick(struct collector *collector)
{
	FOR_EACH_SESSION(session, &collector->sessions)
		session->drained_until = calibration_now(&session->state->calibration);
}

static void *run(void *argument)
{
	struct collector *collector = argument;
	struct lttctf_doorbell *doorbell = collector->scratch.doorbell;
	uint64_t last_tick = lttctf_monotonic_ns();
	uint64_t last_check = 0;
	uint32_t progress_at_tick = 0;
	bool is_quiet = false;

	process_table_register_thread();
	for (;;) {
		/* Read before looking for work. Pairs with lttctf_doorbell_ring(). */
		uint32_t seen = atomic_load(&doorbell->wakeups);
		uint64_t now = lttctf_monotonic_ns();
		uint64_t sleep_ns;
		bool is_tick;
		bool checks_liveness;
		bool is_complete;

		run_jobs(collector);
		if (collector->is_stopping)
			break;
		guests_update(collector);
		guest_doorbells_note(collector);
		guest_doorbells_collect(collector);
		is_tick = now - last_tick >= tick_length(collector, is_quiet);
		checks_liveness = is_tick && now - last_check >= LIVENESS_CHECK_NS;
		last_tick = is_tick ? now : last_tick;
		last_check = checks_liveness ? now : last_check;

		probe_link_poll(collector);
		if (is_tick)
			begin_tick(collector);
		is_complete = scan_collect(collector, is_tick ? DRAIN_ALL : DRAIN_FULL_SUB_BUFFERS,
					   checks_liveness);
		if (is_tick) {
			is_quiet = progress_at_tick == doorbell->progress;
			progress_at_tick = doorbell->progress;
		}
		sleep_ns = min_ns(last_tick + tick_length(collector, is_quiet) - now,
				  is_complete ? UINT64_MAX : RETRY_NS);
		FOR_EACH_SESSION(session, &collector->sessions)
			sleep_ns = min_ns(sleep_ns, poll_session(collector, session, is_tick));
		process_table_remove_drained(&collector->processes);
		if (checks_liveness)
			guests_remove_unused(collector);
		if (collector->processes.guest_count)
			guest_doorbells_wait(collector, seen, sleep_ns);
		else
			doorbell_wait(doorbell, seen, sleep_ns);
	}
	guests_close(collector);
	process_table_unregister_thread();
	return NULL;
}

static void destroy(struct collector *collector)
{
	probe_link_close(collector);
	process_table_close(&collector->processes);
	process_table_unregister_thread();
	fd_close(&collector->part_finished_fd);
	free(collector);
}

struct collector *collector_start(int rundir, struct lttctf_control *control)
{
	struct collector *collector = must_have(aligned_alloc(64, sizeof(*collector)));
	int error;

	memset(collector, 0, offsetof(struct collector, scratch));
	process_table_register_thread();
	process_table_open(&collector->processes, rundir);
	collector->control = control;
	collector->scratch.doorbell = &control->doorbell;
	__cds_wfcq_init(&collector->jobs, &collector->jobs_tail);
	collector->part_finished_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	error = collector->part_finished_fd < 0 ?
			errno :
			pthread_create(&collector->thread, NULL, run, collector);
	if (!error)
		return collector;
	destroy(collector);
	errno = error;
	return NULL;
}

void collector_wake(struct collector *collector)
{
	lttctf_doorbell_ring(collector->scratch.doorbell);
}

void collector_run(struct collector *collector, void (*job)(void *context), void *context)
{
	struct job queued = { .run = job, .context = context };

	cds_wfcq_node_init(&queued.node);
	sem_init(&queued.done, 0, 0);
	tsan_release(&queued);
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
