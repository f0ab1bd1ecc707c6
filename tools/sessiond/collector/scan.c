#include "tools/sessiond/collector/scan.h"

#include "tools/common/units.h"
#include "tools/sessiond/collector/guest-doorbells.h"
#include "tools/sessiond/collector/guests.h"
#include "tools/sessiond/drain/crashes.h"
#include "tools/sessiond/drain/ends.h"
#include "tools/sessiond/session/facts.h"

struct scan {
	struct collector *collector;
	struct session *session;
	enum drain_mode mode;
	bool checks_liveness;
	bool is_complete;
	subscription_callback *callback;
	void *context;
};

static void finish_subscription(struct scan *scan, struct process *process, struct session *session)
{
	if (!process->error && !session_is_snapshot_only(session))
		collect_all(process->subscriptions[session->index], &scan->collector->scratch,
			    true);
	process_finish_subscription(process, session);
}

/* Only --on-full wait keeps an ended process's memory while the pipe is congested. */
static bool can_finish(struct scan *scan, struct subscription *subscription)
{
	const struct session *session = subscription->traces.session;

	if (session_is_snapshot_only(session))
		return !subscription->drains && !trace_map_lost_without_ring(&subscription->traces);
	if (collect_events(subscription, &scan->collector->scratch, DRAIN_ALL) ||
	    (session->store.kind == STORE_PIPE && session->options.on_full != LTTCTF_ON_FULL_WAIT))
		return true;
	scan->is_complete = false;
	return false;
}

static void collect_subscription(struct scan *scan, struct process *process,
				 struct subscription *subscription)
{
	bool is_tick = scan->mode != DRAIN_FULL_SUB_BUFFERS;

	if (!process->error && (is_tick || process->ended_ns)) {
		producers_watch_exits(subscription->producers, process->ended_ns);
		if (subscription->traces.session->options.flight)
			crashes_detect(subscription, process->ended_ns);
	}
	if (process->ended_ns) {
		if (process->error || can_finish(scan, subscription))
			finish_subscription(scan, process, subscription->traces.session);
	} else if (!process->error) {
		scan->is_complete &=
			collect_events(subscription, &scan->collector->scratch, scan->mode);
		if (is_tick)
			producers_sample_rates(subscription->producers);
	}
}

static void collect_process(struct process *process, void *context)
{
	struct scan *scan = context;
	bool may_have_ended = !process->ended_ns && process_table_may_have_ended(process);
	uint32_t progress = scan->collector->scratch.doorbell->progress;

	process_open(process, &scan->collector->sessions, scan->checks_liveness || may_have_ended);
	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		if (process->subscriptions[i])
			collect_subscription(scan, process, process->subscriptions[i]);
	}
	process_release(process);
	if (scan->collector->scratch.doorbell->progress != progress)
		guest_doorbells_update(scan->collector);
}

bool scan_collect(struct collector *collector, enum drain_mode mode, bool checks_liveness)
{
	struct scan scan = { collector, .mode = mode, .checks_liveness = checks_liveness,
			     .is_complete = true };

	process_table_walk(&collector->processes, collect_process, &scan);
	FOR_EACH_SESSION(session, &collector->sessions) {
		/* A flight recorder reads a journal only when its process has ended. */
		if (checks_liveness && !session->options.flight)
			untraced_execs_prune(&session->untraced_execs);
	}
	return scan.is_complete;
}

static void call_for_subscription(struct process *process, void *context)
{
	struct scan *scan = context;
	bool is_readable = process_open(process, &scan->collector->sessions, false);
	struct subscription *subscription = process->subscriptions[scan->session->index];

	if (is_readable && subscription)
		scan->callback(process, subscription, scan->context);
	process_release(process);
}

void scan_subscriptions(struct collector *collector, struct session *session,
			subscription_callback *callback, void *context)
{
	struct scan scan = { collector, session, .callback = callback, .context = context };

	process_table_walk(&collector->processes, call_for_subscription, &scan);
}

static void flush_subscription(struct process *process, struct subscription *subscription,
			       void *context)
{
	struct scan *scan = context;

	(void)process;
	if (!collect_events(subscription, &scan->collector->scratch, scan->mode)) {
		scan->is_complete = false;
		return;
	}
	collect_flush(subscription, &scan->collector->scratch, false);
	/* A stopped session's trace is read as it is. A running one is about to be rotated. */
	if (scan->session->state->phase == PHASE_RUNNING)
		return;
	ends_store(&subscription->traces, subscription->producers, ENDS_OF_ALL);
	FOR_EACH_IMAGE(image, &subscription->traces) {
		if (image->trace)
			trace_store_facts(image->trace);
	}
}

static void count_lost_without_file(struct collector *collector, struct session *session)
{
	uint64_t count;

	guest_doorbells_collect(collector);
	count = atomic_exchange(&collector->scratch.doorbell->lost_without_file[session->index], 0);
	if (!count)
		return;
	session->state->totals.lost += count;
	session->state->totals.lost_not_in_trace += count;
	summary_add_notice(&session->summary, count,
			   xformat("%s %s lost in processes that could make no buffer file; raise "
				   "ulimit -f, ulimit -n or the size of /dev/shm",
				   format_count(count).text,
				   plural(count, "event was", "events were")));
}

bool scan_flush(struct collector *collector, struct session *session, enum drain_mode mode)
{
	struct scan scan = { collector, session, .mode = mode, .is_complete = true };

	process_table_refresh(&collector->processes);
	guests_update(collector);
	scan_collect(collector, DRAIN_ALL, true);
	if (!session->options.flight)
		scan_subscriptions(collector, session, flush_subscription, &scan);
	count_lost_without_file(collector, session);
	if (session->state->phase != PHASE_RUNNING)
		facts_store_in_folder(session, &session->store, &(struct buffer){ 0 });
	return scan.is_complete;
}

static void report_process(struct process *process, void *context)
{
	struct scan *scan = context;

	if (process->ended_ns)
		return;
	process_open(process, &scan->collector->sessions, false);
	process_report_to(process, scan->session);
	process_release(process);
}

void scan_report(struct collector *collector, struct session *session)
{
	struct scan scan = { collector, .session = session };

	process_table_walk(&collector->processes, report_process, &scan);
	guests_report_to(collector, session);
	count_lost_without_file(collector, session);
}

static void end_process(struct process *process, void *context)
{
	struct scan *scan = context;

	process_open(process, &scan->collector->sessions, false);
	if (process->subscriptions[scan->session->index])
		finish_subscription(scan, process, scan->session);
	process_release(process);
}

void scan_end_session(struct collector *collector, struct session *session)
{
	struct scan scan = { collector, .session = session };

	scan_report(collector, session);
	process_table_walk(&collector->processes, end_process, &scan);
}
