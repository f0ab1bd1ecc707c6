#include "tools/sessiond/collector/chunks.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/sessiond/collector/guest-doorbells.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/drain/ends.h"
#include "tools/sessiond/drain/journal.h"
#include "tools/sessiond/session/facts.h"
#include "tools/sessiond/session/history.h"
#include "tools/sessiond/session/orphan-losses.h"
#include "tools/sessiond/session/parts.h"

bool chunk_is_due(const struct session *session)
{
	uint64_t period_ns = session->options.rotate_every_ns;

	return store_is_full(&session->store) ||
	       (period_ns && lttctf_monotonic_ns() - session->chunk_began_ns >= period_ns);
}

void part_mark_finished(struct collector *collector, struct session *session)
{
	/* Pairs with the load in retention_poll(), which then sees the whole part. */
	atomic_fetch_add(&session->state->parts_finished, 1);
	eventfd_write(collector->part_finished_fd, 1);
}

static void close_traces(struct process *process, struct subscription *subscription, void *scratch)
{
	(void)process;
	journal_collect(&subscription->traces, scratch, false);
	ends_store(&subscription->traces, subscription->producers, ENDS_OF_OPEN_TRACES);
	subscription_close_traces(subscription);
}

/* A process that hangs has no events, but a report must know that it still ran. */
static void store_ends(struct process *process, struct subscription *subscription, void *unused)
{
	(void)process;
	(void)unused;
	ends_store(&subscription->traces, subscription->producers, ENDS_OF_ALL);
}

static void store_last_facts(struct collector *collector, struct session *session)
{
	struct buffer lines = { 0 };

	scan_subscriptions(collector, session, store_ends, NULL);
	if (session->state->phase == PHASE_RUNNING ||
	    (session_is_open(session) && store_is_full(&session->store)))
		ctf_fact_add(&lines, "continued", "");
	facts_store_in_folder(session, &session->store, &lines);
}

/* The last facts say that the session went on in another chunk, which is not so after all. */
static void undo_chunk(const struct session *session, const char *name, off_t facts_size)
{
	int facts =
		openat(session->store.directory, CTF_FACTS_NAME, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);

	if (facts >= 0 && ftruncate(facts, facts_size) < 0)
		unlinkat(session->store.directory, CTF_FACTS_NAME, 0);
	fd_close(&facts);
	unlinkat(session->store.directory, name, AT_REMOVEDIR);
}

/* A chunk that holds only some of the traces counts too, since --on-rotate must ship those. */
static bool make_chunk(struct collector *collector, struct session *session)
{
	char *name = part_next_name(session, NULL);
	bool has_moved_any = false;
	struct stat facts = { 0 };

	fstatat(session->store.directory, CTF_FACTS_NAME, &facts, 0);
	store_last_facts(collector, session);
	session->chunk_error = -parts_move_traces(session, name, &has_moved_any);
	if (session->chunk_error)
		summary_add_notice(
			&session->summary, 0,
			xformat("a chunk could not be made in %s: %s; its traces will be in the next",
				session->store.path, strerror(session->chunk_error)));
	if (session->chunk_error && !has_moved_any)
		undo_chunk(session, name, facts.st_size);
	free(name);
	return has_moved_any || !session->chunk_error;
}

bool chunk_rotate(struct collector *collector, struct session *session)
{
	uint64_t start_time = session->store.start_time;
	bool has_traces;
	bool is_made;

	scan_subscriptions(collector, session, close_traces, &collector->scratch);
	/* The shim then describes its descriptors again, for the next chunk. */
	atomic_fetch_add_explicit(&collector->scratch.doorbell->rotations, 1, memory_order_relaxed);
	guest_doorbells_update(collector);
	orphan_losses_store(session, &session->store);
	has_traces = session->chunk_error ||
		     session->state->totals.bytes > session->state->bytes_before_chunk;
	is_made = has_traces && make_chunk(collector, session);
	if (is_made)
		part_mark_finished(collector, session);
	session->state->bytes_before_chunk = session->state->totals.bytes;
	session_begin_chunk(session);
	if (has_traces && !is_made)
		session->store.start_time = start_time;
	return is_made;
}

static void discard(struct process *process, struct subscription *subscription, void *scratch)
{
	collect_discard(subscription, scratch);
	if (process->ended_ns)
		process_drop_subscription(process, subscription->traces.session);
}

void chunk_clear(struct collector *collector, struct session *session)
{
	process_table_refresh(&collector->processes);
	scan_subscriptions(collector, session, discard, &collector->scratch);
	parts_remove_traces(session->store.directory, ".");
	summary_free(&session->summary);
	collector->scratch.doorbell->lost_without_file[session->index] = 0;
	session->state->totals = (struct totals){ 0 };
	session->state->bytes_before_chunk = 0;
	session->chunk_error = 0;
	session->ended_count = 0;
	history_clear(session, collector->processes.rundir);
	session_begin_chunk(session);
}
