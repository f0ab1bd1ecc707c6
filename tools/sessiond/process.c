#include "tools/sessiond/process.h"

#include <errno.h>
#include <unistd.h>

#include "liblttctf/sys.h"
#include "tools/common/alloc.h"
#include "tools/sessiond/journal.h"

void process_init(struct process *process, int rundir, const char *name)
{
	*process = (struct process){ .file = { .rundir = rundir, .name = name, .fd = -1 } };
}

static struct family *family_in(struct process *process, struct session *session)
{
	struct family **family = &process->families[session->index];

	if (!*family) {
		*family = xcalloc(1, sizeof(**family));
		**family = (struct family){ .session = session, .file = &process->file };
	}
	return *family;
}

static struct drain *adopt_ring(struct process *process, const struct session_table *table,
				uint32_t index)
{
	const struct lttctf_ring *ring = buffer_file_ring(&process->file, index);
	/* Pairs with the release in lttctf_file_add_ring(). */
	uint64_t session_id = atomic_load_explicit(&ring->session_id, memory_order_acquire);

	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		struct session *session = table->sessions[i];

		if (session && session->settings.id == session_id) {
			struct drain *drain = xcalloc(1, sizeof(*drain));

			drain_init(drain, family_in(process, session), index);
			return drain;
		}
	}
	return NULL;
}

static void adopt_new_rings(struct process *process, const struct session_table *table)
{
	uint32_t count = buffer_file_ring_count(&process->file);

	process->drains = xgrow(process->drains, &process->drain_capacity, count, sizeof(void *));
	for (uint32_t i = 0; i < count; i++) {
		if (!process->drains[i])
			process->drains[i] = adopt_ring(process, table, i);
	}
}

/* A ring that holds events and names no session, or lies beyond the count, was written over. */
static bool has_stray_ring(const struct process *process)
{
	uint32_t count = buffer_file_ring_count(&process->file);
	struct lttctf_ring next = { 0 };

	for (uint32_t i = 0; i < count && i < process->drain_capacity; i++) {
		if (!process->drains[i] && buffer_file_ring(&process->file, i)->committed)
			return true;
	}
	return (count + 1) * sizeof(next) <= process->file.header.ring_table.size &&
	       buffer_file_read(&process->file, &next, sizeof(next),
				process->file.header.ring_table.offset + count * sizeof(next)) &&
	       next.committed && buffer_file_ring_count(&process->file) == count;
}

static void count_unplaced_losses(struct process *process, struct family *family)
{
	const struct lttctf_buffer_header *header = buffer_file_live_header(&process->file);
	uint64_t ringless = header->ringless_events[family->session->index];
	struct trace *trace = family_own_trace(family);

	if (header->magic != LTTCTF_BUFFER_MAGIC || ringless > MOST_PLAUSIBLE_LOSSES ||
	    has_stray_ring(process) || process->file.mapping.faulted)
		trace->counts.causes |= LOSS_DAMAGE;
	else if (ringless)
		trace_stream_count_lost(trace_stream_of_ring(trace, STREAM_OF_NO_RING), ringless,
					LOSS_NO_RING);
}

/* The file has the descriptor of each event that was on, even if every one of them was lost. */
static void note_matched_patterns(const struct process *process, struct session *session)
{
	uint64_t offset = 0;
	struct lttctf_descriptor *descriptor;

	while (session_has_unmatched_patterns(session) &&
	       (descriptor = buffer_file_read_descriptor(&process->file, lttctf_id_at(offset)))) {
		if (descriptor->group != LTTCTF_GROUP_JOURNAL)
			session_note_event(session, descriptor);
		offset += lttctf_round_up(descriptor->size, LTTCTF_DESCRIPTOR_ALIGNMENT);
		free(descriptor);
	}
}

static bool is_due(const struct session *session, enum collection what)
{
	return !session->options->flight || what == COLLECT_AND_FINISH;
}

static void run_drains(struct process *process, struct drain_workspace *workspace,
		       enum collection what)
{
	for (size_t i = 0; i < process->drain_capacity; i++) {
		struct drain *drain = process->drains[i];

		if (!drain || !is_due(drain->family->session, what))
			continue;
		drain_run(drain, workspace, what == COLLECT_FULL_SUB_BUFFERS);
		if (what == COLLECT_AND_FINISH)
			drain_finish(drain);
	}
}

static void run_journals(struct process *process, const struct session_table *table,
			 struct drain_workspace *workspace, enum collection what)
{
	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		struct session *session = table->sessions[i];

		if (session && is_due(session, what) && what != COLLECT_FULL_SUB_BUFFERS)
			journal_collect(family_in(process, session), workspace,
					what == COLLECT_AND_FINISH);
	}
}

static char *describe_refusal(const struct buffer_file *file, int error)
{
	if (error == -EPROTO)
		return xformat("%.*s (pid %d) was not traced, because its liblttctf is of another "
			       "version; use the lttctf that it was built with",
			       LTTCTF_NAME_SIZE, file->header.program, file->header.pid);
	return xformat("the events in %s are lost, because %s", file->name,
		       error == -EBADMSG ? "something overwrote the start of that buffer file" :
					   strerror(-error));
}

static void refuse(struct process *process, const struct session_table *table, int error)
{
	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		if (table->sessions[i])
			tally_add_notice(&table->sessions[i]->tally, UINT64_MAX,
					 describe_refusal(&process->file, error));
	}
}

static void settle_accounts(struct process *process, const struct session_table *table)
{
	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		if (table->sessions[i]) {
			count_unplaced_losses(process, family_in(process, table->sessions[i]));
			note_matched_patterns(process, table->sessions[i]);
			escapes_note_image(&table->sessions[i]->escapes, &process->file.header);
		}
	}
}

static void finish(struct process *process)
{
	fault_guard_watch(&process->file.mapping);
	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		if (process->families[i])
			family_finish(process->families[i]);
		free(process->families[i]);
	}
	fault_guard_watch(NULL);
	for (size_t i = 0; i < process->drain_capacity; i++)
		free(process->drains[i]);
	free(process->drains);
	unlinkat(process->file.rundir, process->file.name, 0);
	buffer_file_close(&process->file);
}

bool process_collect(struct process *process, const struct session_table *table,
		     struct drain_workspace *workspace, enum collection what, bool look_for_end)
{
	struct buffer_file *file = &process->file;
	int error = buffer_file_visit(file);

	/* Asked before collecting, so that what is collected is all there will ever be. */
	if (error == -ENOENT || (look_for_end && file->fd >= 0 && buffer_file_is_orphaned(file)))
		what = COLLECT_AND_FINISH;
	if (!error) {
		adopt_new_rings(process, table);
		run_journals(process, table, workspace, what);
		run_drains(process, workspace, what);
		if (what == COLLECT_AND_FINISH)
			settle_accounts(process, table);
	} else if (what == COLLECT_AND_FINISH && (error != -ENOENT || file->mapping.start)) {
		refuse(process, table, error);
	}
	buffer_file_leave(file);
	if (what == COLLECT_AND_FINISH)
		finish(process);
	return what == COLLECT_AND_FINISH;
}
