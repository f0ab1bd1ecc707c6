#include "tools/sessiond/drain/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/protocol/probe.h"
#include "tools/sessiond/drain/ends.h"
#include "tools/sessiond/source/ids.h"

void process_init(struct process *process, int rundir, const char *name,
		  struct exit_watch exit_watch)
{
	*process = (struct process){ .file = { .rundir = rundir, .name = name, .fd = -1 },
				     .exit_watch = exit_watch };
}

static struct subscription *subscription_for(struct process *process, struct session *session)
{
	struct subscription **subscription = &process->subscriptions[session->index];

	if (!*subscription) {
		*subscription = subscription_create(session, &session->store, &process->file);
		(*subscription)->traces.own_watch = &process->exit_watch;
	}
	return *subscription;
}

static void subscribe_ring(struct process *process, const struct session_table *table,
			   uint32_t index)
{
	const struct lttctf_ring *ring = buffer_file_ring(&process->file, index);
	/* Pairs with the release in lttctf_file_assign_ring(). */
	uint64_t id = atomic_load_explicit(&ring->session_id, memory_order_acquire);
	struct session *session =
		id == process->ring_sessions[index] ? NULL : session_table_find(table, id);

	if (session && session_is_open(session)) {
		subscription_add_ring(subscription_for(process, session), index);
		process->ring_sessions[index] = id;
	}
}

/* A process that has no ring must still be listed, so that its losses are shown. */
static void add_own_producer(struct subscription *subscription)
{
	if (!subscription->producers)
		producer_get(&subscription->producers, &subscription->traces,
			     subscription->traces.file->header.pid);
}

/* An earlier session may have had the same index. */
static bool is_later_child(const struct buffer_file *file, const struct session *session)
{
	return (file->header.flags & (uint64_t)LTTCTF_BUFFER_FIRST_DESCENDANT << session->index) &&
	       file->header.birth_ns >= session->state->created_ns;
}

/* A recording has a trace of each of its processes, even of one that emits nothing. */
static bool is_recorded(const struct buffer_file *file, const struct session *session)
{
	return session_is_recording(session) &&
	       (!(file->header.flags & LTTCTF_BUFFER_FROM_OUTSIDE) ||
		rules_need_probe(&session->options.rules)) &&
	       (is_later_child(file, session) ||
		track_list_includes(&session->options.tracking, file->header.pid,
				    file->header.program));
}

static void subscribe_new_rings(struct process *process, const struct session_table *table)
{
	uint32_t count = buffer_file_ring_count(&process->file);

	process->ring_sessions =
		xgrow(process->ring_sessions, &process->ring_capacity, count, sizeof(uint64_t));
	for (uint32_t i = 0; i < count; i++)
		subscribe_ring(process, table, i);
	FOR_EACH_SESSION(session, table) {
		if (session_is_open(session) &&
		    (is_recorded(&process->file, session) ||
		     lost_without_ring_in(&process->file, session->index)))
			add_own_producer(subscription_for(process, session));
	}
}

static char *describe_read_error(const struct buffer_file *file, int error)
{
	if (error == -EPROTO)
		return xformat("%.*s (pid %d) was not traced, because its liblttctf is of another "
			       "version; use the lttctf that it was built with",
			       LTTCTF_NAME_SIZE, file->header.program, file->header.pid);
	if (error == -EBADMSG)
		return xformat(
			"the events in %s are lost, because something overwrote the start of that buffer file",
			file->name);
	return xformat("the events in %s are lost, because the daemon cannot read it: %s; %s",
		       file->name, strerror(-error),
		       advice_for(-error, "let nothing else touch the runtime directory"));
}

/* Its age by its own clock is compared with its file's, which a suspend also adds to. */
static bool seems_to_have_other_clock(const struct buffer_file *file)
{
	const int64_t margin_ns = LTTCTF_NS_PER_SECOND;
	int64_t age_ns = (int64_t)(lttctf_monotonic_ns() - file->header.birth_ns);
	int64_t suspended_ns =
		(int64_t)(lttctf_clock_ns(CLOCK_BOOTTIME) - lttctf_clock_ns(CLOCK_MONOTONIC));
	struct statx status;
	int64_t file_age_ns;

	if (statx(file->fd, "", AT_EMPTY_PATH, STATX_BTIME, &status) < 0 ||
	    !(status.stx_mask & STATX_BTIME))
		return age_ns < -margin_ns;
	file_age_ns = (int64_t)(lttctf_clock_ns(CLOCK_REALTIME) - status.stx_btime.tv_nsec -
				status.stx_btime.tv_sec * LTTCTF_NS_PER_SECOND);
	return age_ns < -margin_ns || age_ns > file_age_ns + margin_ns ||
	       age_ns < file_age_ns - llabs(suspended_ns) - margin_ns;
}

void process_report_to(struct process *process, struct session *session)
{
	const struct buffer_file *file = &process->file;

	if (!process->error && session->settings.clock == LTTCTF_CLOCK_MONOTONIC &&
	    !(file->header.flags & LTTCTF_BUFFER_HAS_COMMON_CLOCK) &&
	    seems_to_have_other_clock(file))
		summary_add_notice(
			&session->summary, UINT64_MAX,
			xformat("%s seems to be in a time namespace that it cannot allow for, since it has no /proc or an old liblttctf, so its times are wrong or its events are taken for damage; use --clock cycles, or run lttctf in that namespace",
				file->header.program));
	if (!process->error)
		unmatched_rules_check_file(&session->unmatched, &process->file);
	else if (process->error != -ENOENT || process->file.mapping.start)
		summary_add_notice(&session->summary, UINT64_MAX,
				   describe_read_error(&process->file, process->error));
}

static bool has_events_on_hold(const struct buffer_file *file, const struct session_table *table)
{
	FOR_EACH_SESSION(session, table) {
		if (!session->hold_cause)
			continue;
		if (session_is_recording(session) || lost_without_ring_in(file, session->index))
			return true;
		for (uint32_t i = 0; i < buffer_file_ring_count(file); i++) {
			if (buffer_file_ring(file, i)->session_id == session->settings.id)
				return true;
		}
	}
	return false;
}

bool process_open(struct process *process, const struct session_table *table, bool checks_liveness)
{
	struct buffer_file *file = &process->file;
	bool has_ended;

	process->error = buffer_file_open(file);
	if (!process->error)
		ids_correct_header(file);
	if (process->ended_ns)
		return !process->error;
	/* Check before collecting, so that no event can come after the last collection. */
	has_ended = process->error == -ENOENT ||
		    (checks_liveness && file->fd >= 0 && buffer_file_has_no_writer(file));
	if (!process->error)
		subscribe_new_rings(process, table);
	/* The file of a process that counts as ended would be removed. */
	if (has_ended && (process->error || !has_events_on_hold(file, table))) {
		process->ended_ns = lttctf_monotonic_ns();
		FOR_EACH_SESSION(session, table)
			process_report_to(process, session);
	}
	return !process->error;
}

void process_release(struct process *process)
{
	buffer_file_release(&process->file);
}

/* A ring is corrupt if it holds events but names no session, or lies beyond the count. */
static bool has_corrupt_ring(const struct process *process)
{
	uint32_t count = buffer_file_ring_count(&process->file);
	struct lttctf_ring next = { 0 };

	for (uint32_t i = 0; i < count && i < process->ring_capacity; i++) {
		const struct lttctf_ring *ring = buffer_file_ring(&process->file, i);

		if (!process->ring_sessions[i] && ring->committed &&
		    !is_session_id(ring->session_id))
			return true;
	}
	return (count + 1) * sizeof(next) <= process->file.header.ring_table.size &&
	       buffer_file_read(&process->file, &next, sizeof(next),
				process->file.header.ring_table.offset + count * sizeof(next)) &&
	       next.committed && buffer_file_ring_count(&process->file) == count;
}

/* Reads the file itself, since the mapping of a truncated header shows zeros and no fault. */
static bool is_damaged(const struct process *process)
{
	struct lttctf_buffer_header header;

	return !buffer_file_read(&process->file, &header, sizeof(header), 0) ||
	       header.magic != LTTCTF_BUFFER_MAGIC || has_corrupt_ring(process) ||
	       process->file.mapping.faulted;
}

void process_finish_subscription(struct process *process, struct session *session)
{
	struct subscription *subscription = process->subscriptions[session->index];

	if (!process->error && !session_is_snapshot_only(session) && is_damaged(process))
		trace_map_get_own(&subscription->traces)->counts->causes |= LOSS_DAMAGE;
	if (session_follows_execs(session))
		untraced_execs_add_image(&session->untraced_execs, &process->file.header);
	if (!process->error && !session_is_snapshot_only(session)) {
		producers_watch_exits(subscription->producers, process->ended_ns);
		ends_store(&subscription->traces, subscription->producers, ENDS_OF_ALL);
	}
	subscription_close_traces(subscription);
	trace_map_report_losses(&subscription->traces, &session->summary);
	FOR_EACH_PRODUCER(producer, subscription->producers) {
		if (!producer_was_left(producer))
			session_add_ended_process(session, producer_status(producer));
	}
	process_drop_subscription(process, session);
}

void process_drop_subscription(struct process *process, const struct session *session)
{
	struct subscription *subscription = process->subscriptions[session->index];
	const struct trace_map *traces = &subscription->traces;

	if (!process->error && !process->ended_ns && session->kind != SESSION_RECORDING) {
		trace_map_account_lost_without_ring(traces, trace_map_lost_without_ring(traces));
		FOR_EACH_DRAIN(drain, subscription)
			ring_reader_free_memory(&drain->reader);
	}
	subscription_free(subscription);
	process->subscriptions[session->index] = NULL;
}

bool process_has_pid(const struct process *process, const struct session *session, int32_t pid)
{
	const struct subscription *subscription = process->subscriptions[session->index];

	FOR_EACH_PRODUCER(producer, subscription ? subscription->producers : NULL) {
		if (producer->pid == pid)
			return true;
	}
	return process->file.header.pid == pid;
}

bool process_is_drained(const struct process *process)
{
	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		if (process->subscriptions[i])
			return false;
	}
	return process->ended_ns;
}

void process_close(struct process *process)
{
	if (process_is_drained(process))
		buffer_file_remove(&process->file);
	fd_close(&process->exit_watch.pidfd);
	free(process->ring_sessions);
	buffer_file_close(&process->file);
}
