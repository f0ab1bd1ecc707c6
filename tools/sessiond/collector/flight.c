#include "tools/sessiond/collector/flight.h"

#include <sys/stat.h>
#include <unistd.h>

#include "tools/sessiond/collector/chunks.h"
#include "tools/sessiond/collector/overdue-spans.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/session/facts.h"
#include "tools/sessiond/session/orphan-losses.h"
#include "tools/sessiond/session/parts.h"
#include "tools/sessiond/collector/probe-link.h"

/* Crashes and requests from programs that come this close together share one snapshot. */
#define SHORTEST_GAP_NS (100 * LTTCTF_NS_PER_MS)
/* An ended process keeps its events and its memory until this many later ones have ended. */
#define MAX_ENDED_KEPT 64

/* During a snapshot, the rings of other sessions are drained this often. */
#define COLLECT_INTERVAL_NS (2 * LTTCTF_NS_PER_MS)

struct snapshot {
	struct collector *collector;
	struct session *session;
	struct store store;
	uint64_t last_collect_ns;
};

static void snapshot_process(struct process *process, void *context)
{
	struct snapshot *snapshot = context;
	struct collector *collector = snapshot->collector;
	bool is_readable = process_open(process, &collector->sessions, false);
	const struct subscription *subscription = process->subscriptions[snapshot->session->index];

	if (is_readable && subscription)
		collect_snapshot(subscription, &collector->scratch, &snapshot->store);
	process_release(process);
	if (lttctf_monotonic_ns() - snapshot->last_collect_ns > COLLECT_INTERVAL_NS) {
		scan_collect(collector, DRAIN_FULL_SUB_BUFFERS, false);
		snapshot->last_collect_ns = lttctf_monotonic_ns();
	}
}

static void write_snapshot(struct snapshot *snapshot, struct pairs *result)
{
	struct session *session = snapshot->session;
	struct summary summary = { .totals = &(struct totals){ 0 } };

	store_reserve_space(&snapshot->store);
	snapshot->store.summary = &summary;
	snapshot->store.start_time = calibration_now(&session->state->calibration);
	snapshot->last_collect_ns = lttctf_monotonic_ns();
	process_table_refresh(&snapshot->collector->processes);
	process_table_walk(&snapshot->collector->processes, snapshot_process, snapshot);
	store_release_space(&snapshot->store);
	orphan_losses_store(session, &snapshot->store);
	facts_store_in_folder(session, &snapshot->store, &(struct buffer){ 0 });
	summary_report(&summary, result);
	totals_report(summary.totals, result);
	summary_free(&summary);
	snapshot->store.summary = NULL;
}

static char *write_to_directory(struct snapshot *snapshot, const char *path, struct pairs *result)
{
	int opened = store_open_directory(&snapshot->store, path);

	if (opened < 0)
		return xformat("cannot write a snapshot to %s: %s; choose a directory with "
			       "`lttctf snapshot -o`",
			       path, strerror(-opened));
	pairs_add(result, "output", path);
	write_snapshot(snapshot, result);
	store_close(&snapshot->store);
	return NULL;
}

static void count_snapshot(struct collector *collector, struct session *session,
			   const struct pairs *result)
{
	struct totals *totals = &session->state->totals;

	totals->events += pairs_number(result, "events");
	totals->lost += pairs_number(result, "lost");
	totals->bytes += pairs_number(result, "bytes");
	/* An empty snapshot must not count, or --keep would keep it and remove a real one. */
	if (pairs_number(result, "bytes"))
		part_mark_finished(collector, session);
}

char *flight_snapshot(struct collector *collector, struct session *session, const char *path,
		      const char *reason, struct pairs *result)
{
	struct snapshot snapshot = { collector, session, .store = UNOPENED_STORE };
	const struct buffer none = { 0 };
	char *error = NULL;
	char *name;

	snapshot.store.snapshot_causes = reason ? &session->flight.causes : &none;
	if (path)
		return write_to_directory(&snapshot, path, result);
	name = part_next_name(session, reason);
	if (session->store.kind == STORE_PIPE) {
		store_open_pipe(&snapshot.store, &session->sender, name);
		write_snapshot(&snapshot, result);
	} else {
		char *own_path = xformat("%s/%s", session->store.path, name);

		mkdir(own_path, S_IRWXU);
		error = write_to_directory(&snapshot, own_path, result);
		if (!pairs_number(result, "bytes"))
			rmdir(own_path);
		free(own_path);
	}
	count_snapshot(collector, session, result);
	free(name);
	return error;
}

static void store_subscription(struct process *process, struct subscription *subscription,
			       void *scratch)
{
	(void)process;
	collect_all(subscription, scratch, false);
}

static void keep_messages(struct session *session, const struct pairs *result)
{
	FOR_EACH_PAIR(pair, result) {
		if (pair_is(pair, "error")) {
			free(session->flight.failure);
			session->flight.failure = xstrdup(pair->value);
		} else if (pair_is(pair, "notice")) {
			summary_add_notice(&session->summary, pairs_number(result, "lost"),
					   xstrdup(pair->value));
		}
	}
}

/* In `lttctf record`, a snapshot adds to the one trace that each process has. */
static void take_requested_snapshot(struct collector *collector, struct session *session)
{
	const char *reason = snapshot_cause_name(session->flight.requested);
	struct buffer *causes = &session->flight.causes;
	struct pairs result = { 0 };
	size_t served;
	char *error;

	probe_link_flush(collector);
	/* Nothing more is known of a shutdown, or of what was asked of an earlier daemon. */
	if (!causes->size || session->flight.requested == SNAPSHOT_OF_SHUTDOWN)
		facts_add_cause(session, session->flight.requested, 0, NULL, 0, NULL);
	served = causes->size;
	session->flight.requested = SNAPSHOT_NONE;
	if (session_is_recording(session)) {
		/* The request may have come before its process was discovered. */
		process_table_refresh(&collector->processes);
		scan_subscriptions(collector, session, store_subscription, &collector->scratch);
		facts_store_snapshot(session);
		session->state->parts_finished++;
	} else {
		error = flight_snapshot(collector, session, NULL, reason, &result);
		if (error)
			pairs_adopt(&result, "error", error);
		keep_messages(session, &result);
		pairs_free(&result);
	}
	/* A crash that was noticed meanwhile is a cause of the next snapshot. */
	memmove(causes->data, causes->data + served, causes->size -= served);
	session->state->pending_snapshot = session->flight.requested;
	session->flight.last_ns = lttctf_monotonic_ns();
}

struct requester {
	struct collector *collector;
	const struct session *session;
	int32_t pid;
	uint32_t event_id;
	uint64_t birth_ns;
	char program[LTTCTF_NAME_SIZE];
	struct lttctf_descriptor *event;
};

/* Of the programs that a process has executed, the latest is taken to be the one that asked. */
static void find_requester(struct process *process, void *context)
{
	struct requester *requester = context;
	const struct buffer_file *file = &process->file;

	if (process_open(process, &requester->collector->sessions, false) &&
	    file->header.birth_ns >= requester->birth_ns &&
	    process_has_pid(process, requester->session, requester->pid)) {
		requester->birth_ns = file->header.birth_ns;
		memcpy(requester->program, file->header.program, sizeof(requester->program));
		free(requester->event);
		requester->event = requester->event_id ?
					   buffer_file_read_descriptor(file, requester->event_id) :
					   NULL;
	}
	process_release(process);
}

/* `who` is as the doorbell has it. An old runtime leaves it 0. */
static void add_cause(struct collector *collector, struct session *session,
		      enum snapshot_cause cause, uint64_t who)
{
	struct requester requester = { collector, session, (int32_t)(who >> 32),
				       .event_id = (uint32_t)who };
	struct lttctf_event_layout layout;
	bool has_event;

	if (who) {
		process_table_refresh(&collector->processes);
		process_table_walk(&collector->processes, find_requester, &requester);
	}
	has_event = requester.event &&
		    lttctf_descriptor_parse(requester.event, requester.event->size, &layout);
	facts_add_cause(session, cause, requester.pid, requester.program, 0,
			has_event ? layout.name : NULL);
	free(requester.event);
}

static void read_requests(struct collector *collector, struct session *session, bool is_final)
{
	struct lttctf_doorbell *doorbell = collector->scratch.doorbell;
	struct flight *flight = &session->flight;
	bool had_cooldown = flight->cooldown_end_ns;
	uint64_t now = lttctf_monotonic_ns();
	uint64_t hits;
	uint64_t who;

	/* Both pair with lttctf_doorbell_request_snapshot(), which wakes us only if one was 0. */
	if (!flight->requested && doorbell->snapshot_calls[session->index]) {
		session_request_snapshot(session, SNAPSHOT_OF_PROGRAM);
		doorbell->snapshot_calls[session->index] = 0;
		add_cause(collector, session, SNAPSHOT_OF_PROGRAM,
			  atomic_exchange(&doorbell->first_caller[session->index], 0));
	}
	if (now < flight->cooldown_end_ns && !is_final)
		return;
	hits = atomic_exchange(&doorbell->trigger_hits[session->index], 0);
	who = hits ? atomic_exchange(&doorbell->first_trigger[session->index], 0) : 0;
	if (now >= flight->cooldown_end_ns)
		flight->cooldown_end_ns = 0;
	if (hits && !had_cooldown) {
		if (!flight->requested)
			flight->delay_end_ns = now + session->options.snapshot_delay_ns;
		session_request_snapshot(session, flight->requested ?: SNAPSHOT_OF_TRIGGER);
		add_cause(collector, session, SNAPSHOT_OF_TRIGGER, who);
		flight->last_ns = 0;
		if (session->options.snapshot_interval_ns)
			flight->cooldown_end_ns = now + session->options.snapshot_delay_ns +
						  session->options.snapshot_interval_ns;
		hits--;
	}
	flight->hits_ignored += hits;
}

struct ended_processes {
	size_t count;
	struct process *oldest;
	unsigned int index;
	struct process *previous;
	struct process *superseded;
};

/* The probe begins a new file when a journal is full. Only the last of those before it is kept. */
static bool is_same_image_from_outside(const struct process *one, const struct process *other)
{
	return (one->file.header.flags & other->file.header.flags & LTTCTF_BUFFER_FROM_OUTSIDE) &&
	       one->file.header.pid == other->file.header.pid &&
	       one->file.header.birth_ns == other->file.header.birth_ns;
}

static void count_ended(struct process *process, void *context)
{
	struct ended_processes *ended = context;

	if (!process->ended_ns || !process->subscriptions[ended->index])
		return;
	if (ended->previous && !process->exit_watch.has_ended &&
	    is_same_image_from_outside(ended->previous, process))
		ended->superseded = ended->previous;
	ended->previous = process;
	ended->count++;
	if (!ended->oldest || process->ended_ns < ended->oldest->ended_ns)
		ended->oldest = process;
}

static bool evict_one(struct collector *collector, struct session *session)
{
	struct ended_processes ended = { .index = session->index };
	const struct subscription *subscription;

	process_table_walk(&collector->processes, count_ended, &ended);
	if (ended.count <= MAX_ENDED_KEPT && !ended.superseded)
		return false;
	ended.oldest = ended.superseded ?: ended.oldest;
	process_open(ended.oldest, &collector->sessions, false);
	subscription = ended.oldest->subscriptions[session->index];
	FOR_EACH_PRODUCER(producer, subscription->producers)
		session->state->totals.overwritten += producer_status(producer).events;
	process_finish_subscription(ended.oldest, session);
	process_release(ended.oldest);
	return true;
}

static uint64_t snapshot_due_ns(const struct flight *flight)
{
	return flight->requested == SNAPSHOT_OF_TRIGGER ? flight->delay_end_ns :
							  flight->last_ns + SHORTEST_GAP_NS;
}

uint64_t flight_next_poll_ns(const struct session *session)
{
	const struct flight *flight = &session->flight;
	uint64_t due_ns = flight->requested	  ? snapshot_due_ns(flight) :
			  flight->cooldown_end_ns ?:
						    UINT64_MAX;

	return flight->next_span_check_ns && flight->next_span_check_ns < due_ns ?
		       flight->next_span_check_ns :
		       due_ns;
}

void flight_poll(struct collector *collector, struct session *session)
{
	struct flight *flight = &session->flight;

	overdue_spans_check(collector, session);
	read_requests(collector, session, false);
	if (flight->requested && lttctf_monotonic_ns() >= snapshot_due_ns(flight))
		take_requested_snapshot(collector, session);
	while (flight->has_newly_ended && !flight->requested)
		flight->has_newly_ended = evict_one(collector, session);
}

void flight_flush(struct collector *collector, struct session *session)
{
	read_requests(collector, session, true);
	if (session->flight.requested)
		take_requested_snapshot(collector, session);
}
