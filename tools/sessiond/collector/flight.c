#include "tools/sessiond/collector/flight.h"

#include <sys/stat.h>
#include <unistd.h>

#include "tools/sessiond/collector/chunks.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/session/orphan-losses.h"
#include "tools/sessiond/session/parts.h"

/* Crashes and calls are never passed over, but a storm of them shares snapshots. */
#define SHORTEST_GAP_NS (100 * LTTCTF_NS_PER_MS)
/* An ended process keeps its events, and its memory, until so many later ones have ended. */
#define MOST_LINGERING 64

/* Other sessions' rings fill meanwhile, so they get a turn this often. */
#define TURN_NS (2 * LTTCTF_NS_PER_MS)

struct snapshot {
	struct collector *collector;
	struct session *session;
	struct store store;
	uint64_t last_turn_ns;
};

static void snapshot_process(struct process *process, void *context)
{
	struct snapshot *snapshot = context;
	struct collector *collector = snapshot->collector;
	bool is_readable = process_visit(process, &collector->table, false);
	const struct family *family = process->families[snapshot->session->index];

	if (is_readable && family)
		harvest_snapshot(family, &collector->workspace, &snapshot->store);
	process_leave(process);
	if (lttctf_monotonic_ns() - snapshot->last_turn_ns > TURN_NS) {
		round_collect(collector, DRAIN_FULL_SUB_BUFFERS, false);
		snapshot->last_turn_ns = lttctf_monotonic_ns();
	}
}

static void write_snapshot(struct snapshot *snapshot, struct pairs *result)
{
	struct session *session = snapshot->session;
	struct tally tally = { .total = &(struct totals){ 0 } };

	store_reserve_room(&snapshot->store);
	snapshot->store.tally = &tally;
	snapshot->store.since = calibration_now(&session->state->calibration);
	snapshot->last_turn_ns = lttctf_monotonic_ns();
	fleet_scan(&snapshot->collector->fleet);
	fleet_walk(&snapshot->collector->fleet, snapshot_process, snapshot);
	store_release_room(&snapshot->store);
	leftovers_store(session, &snapshot->store);
	tally_report(&tally, result);
	totals_report(tally.total, result);
	tally_free(&tally);
	snapshot->store.tally = NULL;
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
	/* --keep would remove a real one to keep an empty one as the latest. */
	if (pairs_number(result, "bytes"))
		part_announce(collector, session);
}

char *flight_snapshot(struct collector *collector, struct session *session, const char *path,
		      const char *reason, struct pairs *result)
{
	struct snapshot snapshot = { collector, session, .store = UNOPENED_STORE };
	char *error = NULL;
	char *name;

	if (path)
		return write_to_directory(&snapshot, path, result);
	name = part_next_name(session, reason);
	if (session->store.kind == STORE_LINK) {
		store_open_link(&snapshot.store, &session->link, name);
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

static void store_family(struct process *process, struct family *family, void *workspace)
{
	(void)process;
	harvest_all(family, workspace, false);
}

static void keep_messages(struct session *session, const struct pairs *result)
{
	FOR_EACH_PAIR(pair, result) {
		if (pair_is(pair, "error")) {
			free(session->flight.failure);
			session->flight.failure = xstrdup(pair->value);
		} else if (pair_is(pair, "notice")) {
			tally_add_notice(&session->tally, pairs_number(result, "lost"),
					 xstrdup(pair->value));
		}
	}
}

/* A recording has one trace for each process, which its snapshots add to. */
static void snapshot_unasked(struct collector *collector, struct session *session)
{
	static const char *const reasons[] = {
		[SNAPSHOT_OF_PROGRAM] = "program",
		[SNAPSHOT_OF_TRIGGER] = "trigger",
		[SNAPSHOT_OF_CRASH] = "crash",
		[SNAPSHOT_OF_SHUTDOWN] = "shutdown",
	};
	const char *reason = reasons[session->flight.wanted_for];
	struct pairs result = { 0 };
	char *error;

	session->flight.wanted_for = SNAPSHOT_NONE;
	if (session_is_recording(session)) {
		/* The request may have come before the news of its process. */
		fleet_scan(&collector->fleet);
		round_of_families(collector, session, store_family, &collector->workspace);
		session->state->parts_finished++;
	} else {
		error = flight_snapshot(collector, session, NULL, reason, &result);
		if (error)
			pairs_give(&result, "error", error);
		keep_messages(session, &result);
		pairs_free(&result);
	}
	session->state->owed_snapshot = session->flight.wanted_for;
	session->flight.last_ns = lttctf_monotonic_ns();
}

static void take_requests(struct lttctf_doorbell *doorbell, struct session *session, bool is_final)
{
	struct flight *flight = &session->flight;
	bool was_resting = flight->resting_until_ns;
	uint64_t now = lttctf_monotonic_ns();
	uint64_t hits;

	/* Both pair with lttctf_doorbell_request_snapshot(). While a count is not 0, no program
	 * wakes us for it.
	 */
	if (!flight->wanted_for && doorbell->snapshot_calls[session->index]) {
		flight_want(session, SNAPSHOT_OF_PROGRAM);
		doorbell->snapshot_calls[session->index] = 0;
	}
	if (now < flight->resting_until_ns && !is_final)
		return;
	hits = atomic_exchange(&doorbell->trigger_hits[session->index], 0);
	if (now >= flight->resting_until_ns)
		flight->resting_until_ns = 0;
	if (hits && !was_resting) {
		flight_want(session, flight->wanted_for ?: SNAPSHOT_OF_TRIGGER);
		flight->last_ns = 0;
		if (session->options.snapshot_interval_ns)
			flight->resting_until_ns = now + session->options.snapshot_interval_ns;
		hits--;
	}
	flight->hits_passed_over += hits;
}

struct lingering {
	size_t count;
	struct process *oldest;
	unsigned int index;
};

static void count_lingering(struct process *process, void *context)
{
	struct lingering *lingering = context;

	if (!process->ended_ns || !process->families[lingering->index])
		return;
	lingering->count++;
	if (!lingering->oldest || process->ended_ns < lingering->oldest->ended_ns)
		lingering->oldest = process;
}

static bool evict_one(struct collector *collector, struct session *session)
{
	struct lingering lingering = { .index = session->index };
	const struct family *family;

	fleet_walk(&collector->fleet, count_lingering, &lingering);
	if (lingering.count <= MOST_LINGERING)
		return false;
	process_visit(lingering.oldest, &collector->table, false);
	family = lingering.oldest->families[session->index];
	FOR_EACH_WRITER(writer, family->writers)
		session->state->totals.overwritten += writer_status(writer).events;
	process_end_family(lingering.oldest, session);
	process_drop_family(lingering.oldest, session->index);
	process_leave(lingering.oldest);
	return true;
}

void flight_tend(struct collector *collector, struct session *session)
{
	struct flight *flight = &session->flight;

	take_requests(collector->workspace.doorbell, session, false);
	if (flight->wanted_for && lttctf_monotonic_ns() - flight->last_ns >= SHORTEST_GAP_NS)
		snapshot_unasked(collector, session);
	while (flight->has_new_ending && !flight->wanted_for)
		flight->has_new_ending = evict_one(collector, session);
}

void flight_catch_up(struct collector *collector, struct session *session)
{
	take_requests(collector->workspace.doorbell, session, true);
	if (session->flight.wanted_for)
		snapshot_unasked(collector, session);
}
