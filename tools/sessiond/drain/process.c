#include "tools/sessiond/drain/process.h"

#include <errno.h>
#include <unistd.h>

#include "liblttctf/shared/sys.h"
#include "tools/common/message.h"

void process_init(struct process *process, int rundir, const char *name)
{
	*process = (struct process){ .file = { .rundir = rundir, .name = name, .fd = -1 } };
}

static struct family *family_in(struct process *process, struct session *session)
{
	struct family **family = &process->families[session->index];

	if (!*family)
		*family = family_create(session, &session->store, &process->file);
	return *family;
}

static void adopt_ring(struct process *process, const struct session_table *table, uint32_t index)
{
	const struct lttctf_ring *ring = buffer_file_ring(&process->file, index);
	/* Pairs with the release in lttctf_file_name_ring(). */
	uint64_t id = atomic_load_explicit(&ring->session_id, memory_order_acquire);
	struct session *session =
		id == process->adopted[index] ? NULL : session_table_find(table, id);

	if (session && session_is_open(session)) {
		family_add_ring(family_in(process, session), index);
		process->adopted[index] = id;
	}
}

/* A process that has no ring must still be listed, so that its losses are shown. */
static void add_own_writer(struct family *family)
{
	if (!family->writers)
		writer_of(&family->writers, &family->traces, family->traces.file->header.pid);
}

static void adopt(struct process *process, const struct session_table *table)
{
	uint32_t count = buffer_file_ring_count(&process->file);

	process->adopted =
		xgrow(process->adopted, &process->adopted_capacity, count, sizeof(uint64_t));
	for (uint32_t i = 0; i < count; i++)
		adopt_ring(process, table, i);
	FOR_EACH_SESSION(session, table) {
		if (session_is_open(session) &&
		    (session_is_recording(session) ||
		     ringless_events_in(&process->file, session->index)))
			add_own_writer(family_in(process, session));
	}
}

static char *describe_refusal(const struct buffer_file *file, int error)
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
		       way_out_of(-error, "let nothing else touch the runtime directory"));
}

/* Its times look like damage. */
static bool is_ahead_in_time(const struct buffer_file *file, const struct session *session)
{
	return session->settings.clock == LTTCTF_CLOCK_MONOTONIC &&
	       file->header.birth_ns > lttctf_monotonic_ns() + LTTCTF_NS_PER_SECOND;
}

void process_report_to(struct process *process, struct session *session)
{
	if (!process->error && is_ahead_in_time(&process->file, session))
		tally_add_notice(
			&session->tally, UINT64_MAX,
			xformat("%s seems to be in a time namespace, so its events are taken for damage; use --clock cycles, or run lttctf in that namespace",
				process->file.header.program));
	if (!process->error)
		audit_file(&session->audit, &process->file);
	else if (process->error != -ENOENT || process->file.mapping.start)
		tally_add_notice(&session->tally, UINT64_MAX,
				 describe_refusal(&process->file, process->error));
}

bool process_visit(struct process *process, const struct session_table *table, bool look_for_end)
{
	struct buffer_file *file = &process->file;
	bool has_ended;

	process->error = buffer_file_visit(file);
	if (process->ended_ns)
		return !process->error;
	/* Asked before collecting, so that what is collected is all there will ever be. */
	has_ended = process->error == -ENOENT ||
		    (look_for_end && file->fd >= 0 && buffer_file_is_orphaned(file));
	if (!process->error)
		adopt(process, table);
	if (has_ended) {
		process->ended_ns = lttctf_monotonic_ns();
		FOR_EACH_SESSION(session, table)
			process_report_to(process, session);
	}
	return !process->error;
}

void process_leave(struct process *process)
{
	buffer_file_leave(&process->file);
}

/* A ring that holds events and names no session, or lies beyond the count, was written over. */
static bool has_stray_ring(const struct process *process)
{
	uint32_t count = buffer_file_ring_count(&process->file);
	struct lttctf_ring next = { 0 };

	for (uint32_t i = 0; i < count && i < process->adopted_capacity; i++) {
		const struct lttctf_ring *ring = buffer_file_ring(&process->file, i);

		if (!process->adopted[i] && ring->committed && !is_session_id(ring->session_id))
			return true;
	}
	return (count + 1) * sizeof(next) <= process->file.header.ring_table.size &&
	       buffer_file_read(&process->file, &next, sizeof(next),
				process->file.header.ring_table.offset + count * sizeof(next)) &&
	       next.committed && buffer_file_ring_count(&process->file) == count;
}

/* From the file, since the mapping of a header that was cut shows zeros and raises no fault. */
static bool is_damaged(const struct process *process)
{
	struct lttctf_buffer_header header;

	return !buffer_file_read(&process->file, &header, sizeof(header), 0) ||
	       header.magic != LTTCTF_BUFFER_MAGIC || has_stray_ring(process) ||
	       process->file.mapping.faulted;
}

void process_end_family(struct process *process, struct session *session)
{
	struct family *family = process->families[session->index];

	if (!process->error && !session_keeps_events(session) && is_damaged(process))
		trace_map_get_own(&family->traces)->counts->causes |= LOSS_DAMAGE;
	if (session_follows_execs(session))
		escapes_note_image(&session->escapes, &process->file.header);
	family_close_traces(family);
	trace_map_tell_losses(&family->traces, &session->tally);
	FOR_EACH_WRITER(writer, family->writers)
		session_note_departure(session, writer_status(writer));
}

void process_drop_family(struct process *process, unsigned int index)
{
	struct family *family = process->families[index];

	if (!family)
		return;
	if (!process->error && !process->ended_ns &&
	    !session_is_recording(family->traces.session)) {
		trace_map_account_for_ringless(&family->traces,
					       trace_map_ringless_events(&family->traces));
		FOR_EACH_DRAIN(drain, family)
			ring_reader_free_memory(&drain->reader);
	}
	family_free(family);
	process->families[index] = NULL;
}

bool process_is_spent(const struct process *process)
{
	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		if (process->families[i])
			return false;
	}
	return process->ended_ns;
}

void process_close(struct process *process)
{
	if (process_is_spent(process))
		unlinkat(process->file.rundir, process->file.name, 0);
	free(process->adopted);
	buffer_file_close(&process->file);
}
