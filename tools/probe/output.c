#include "tools/probe/output.h"

#include <sys/mman.h>

#include "liblttctf/buffer/record.h"
#include "liblttctf/buffer/ring.h"
#include "liblttctf/shared/doorbell.h"
#include "tools/probe/clock.h"
#include "tools/probe/rules.h"

#define MAX_JOURNAL_BYTES ((uint64_t)16 << 20)
#define RETRY_PAUSE_NS (100 * LTTCTF_NS_PER_MS)

/* A stack must be read before the event that names it, and readers order by whole nanoseconds. */
#define JOURNAL_LEAD 16

struct output_ring {
	struct output_ring *next_spare;
	uint64_t session_id;
	unsigned int session;
	struct lttctf_owner owner;
	struct lttctf_ring_writer writer;
};

static struct {
	int fd;
	const char *path;
	struct lttctf_doorbell *doorbell;
} rundir;

void output_init(int rundir_fd, const char *rundir_path, struct lttctf_doorbell *doorbell)
{
	rundir.fd = rundir_fd;
	rundir.path = rundir_path;
	rundir.doorbell = doorbell;
}

uint32_t output_rotations(void)
{
	return atomic_load_explicit(&rundir.doorbell->rotations, memory_order_relaxed);
}

static bool write_descriptors(const struct lttctf_file *file)
{
	const struct buffer *descriptors = &event_types.descriptors;
	size_t old_size = file->header->descriptor_bytes;
	char *copy = descriptors->size <= file->descriptors.size ?
			     lttctf_file_map(file, file->descriptors.offset, descriptors->size) :
			     NULL;
	bool is_written = copy && lttctf_populate(copy, descriptors->size);

	if (is_written) {
		memcpy(copy + old_size, descriptors->data + old_size, descriptors->size - old_size);
		file->header->descriptor_bytes = descriptors->size;
	}
	lttctf_unmap(copy, descriptors->size, false);
	return is_written;
}

static bool make_file(const struct process *process, struct lttctf_file *file)
{
	struct lttctf_buffer_header header = {
		.pid = process->pid,
		.parent_pid = process->parent_pid,
		.birth_ns = process->start_ns,
		.flags = LTTCTF_BUFFER_FROM_OUTSIDE | LTTCTF_BUFFER_HAS_COMMON_CLOCK |
			 (process->origin == ORIGIN_FORK ? LTTCTF_BUFFER_FORKED : 0) |
			 (process->origin == ORIGIN_UNSEEN ? LTTCTF_BUFFER_ATTACHED : 0),
	};

	memcpy(header.program, process->program, sizeof(header.program));
	if (!lttctf_file_create(file, rundir.fd, rundir.path, &header))
		return false;
	if (write_descriptors(file) && lttctf_file_publish(file, rundir.fd))
		return true;
	lttctf_file_remove_draft(file, rundir.fd);
	return false;
}

bool output_open(struct process *process)
{
	struct output *output = process->output ?: xcalloc(1, sizeof(*output));

	process->output = output;
	/* Types have been added. If there is no room, the daemon counts their events as damage. */
	if (output->file.header && output->descriptor_bytes != event_types.descriptors.size)
		write_descriptors(&output->file);
	output->descriptor_bytes = event_types.descriptors.size;
	if (!output->file.header && probe_now() >= output->retry_ns &&
	    !make_file(process, &output->file))
		output->retry_ns = probe_now() + RETRY_PAUSE_NS;
	return output->file.header;
}

static struct lttctf_buffer_header *header_of(const struct process *process)
{
	return process->output ? process->output->file.header : NULL;
}

bool output_is_full(const struct process *process)
{
	const struct lttctf_buffer_header *header = header_of(process);

	return header && (header->journal_bytes > MAX_JOURNAL_BYTES ||
			  header->journal_bytes > process->output->file.journal.size / 4 * 3 ||
			  process->output->is_out_of_rings);
}

static void free_ring(struct output_ring *ring)
{
	/* Without this, the daemon would take an end of which it knows nothing for a crash. */
	ring->writer.shared->has_exited = 1;
	lttctf_unmap(ring->writer.data, ring->writer.size, false);
	free(ring);
}

void output_close(struct process *process)
{
	struct lttctf_buffer_header *header = header_of(process);
	struct output *output = process->output;

	if (!output)
		return;
	FOR_EACH_THREAD(thread, process)
		output_release_rings(thread);
	while (output->spare_rings) {
		struct output_ring *ring = output->spare_rings;

		output->spare_rings = ring->next_spare;
		free_ring(ring);
	}
	/* The daemon reads these once the file's lock is free. */
	if (header && process->has_ended) {
		header->has_executed = process->has_executed;
		header->ended_ns = probe_now();
	}
	lttctf_unmap(output->journal.start, output->journal.size, false);
	lttctf_file_close(&output->file, false);
	map_free(&output->stacks);
	free(output);
	process->output = NULL;
}

bool output_to_journal(struct process *process, const struct event_type *type,
		       const uint64_t *slots)
{
	struct lttctf_buffer_header *header = header_of(process);
	struct output *output = process->output;
	struct lttctf_journal_entry *entry = NULL;
	struct lttctf_event event;

	if (!header)
		return false;
	lttctf_event_measure(&event, &type->site, slots);
	if (event.size <= LTTCTF_MAX_RECORD_SIZE)
		entry = lttctf_window_append(&output->journal, &output->file, output->file.journal,
					     &header->journal_bytes, sizeof(*entry) + event.size,
					     &(uint64_t){ 0 });
	if (!entry) {
		header->journal_losses++;
		return false;
	}
	entry->size = sizeof(*entry) + event.size;
	entry->process =
		(struct lttctf_owner){ .pid = process->pid, .parent_pid = process->parent_pid };
	entry->cycles = probe_now_in(LTTCTF_CLOCK_CYCLES) - JOURNAL_LEAD;
	lttctf_event_write(&event, (void *)(entry + 1), probe_now() - JOURNAL_LEAD, NULL);
	/* Pairs with the fence in read_finished() in the daemon. */
	atomic_store_explicit(&entry->is_finished, 1, memory_order_release);
	return true;
}

static struct output_ring *take_spare_ring(struct output *output, unsigned int session)
{
	for (struct output_ring **link = &output->spare_rings; *link;) {
		struct output_ring *ring = *link;
		bool is_stale = ring->session_id != rules_session(ring->session)->id;

		if (!is_stale && ring->session != session) {
			link = &ring->next_spare;
			continue;
		}
		*link = ring->next_spare;
		if (!is_stale)
			return ring;
		free_ring(ring);
	}
	return NULL;
}

static struct output_ring *add_ring(struct process *process, unsigned int session)
{
	const struct lttctf_session_settings *settings = rules_session(session);
	struct lttctf_file *file = &process->output->file;
	struct output_ring *ring;
	struct lttctf_ring *shared;
	void *data;

	shared = lttctf_file_add_ring(file, settings, &data);
	if (!shared) {
		/* A new file helps only if rings of past sessions have used this one up. */
		process->output->is_out_of_rings =
			file->header->ring_count > 2 * LTTCTF_MAX_SESSIONS * process->live_threads;
		return NULL;
	}
	ring = xcalloc(1, sizeof(*ring));
	ring->session = session;
	ring->session_id = settings->id;
	lttctf_file_assign_ring(shared, settings, process->pid);
	lttctf_ring_init(&ring->writer, shared, data, settings, &ring->owner, rundir.doorbell);
	ring->writer.is_for_other_thread = true;
	return ring;
}

static void set_owner(struct output_ring *ring, const struct thread *thread)
{
	ring->owner = (struct lttctf_owner){ .pid = thread->process->pid,
					     .parent_pid = thread->process->parent_pid,
					     .tid = thread->tid };
	memcpy(ring->owner.thread_name, thread->name, sizeof(thread->name));
	lttctf_ring_request_sync(&ring->writer);
}

static struct lttctf_ring_writer *writer_of(struct thread *thread, unsigned int session)
{
	struct output_ring *ring = thread->rings[session];
	struct process *process = thread->process;

	if (ring && ring->session_id == rules_session(session)->id)
		return &ring->writer;
	if (ring)
		free_ring(ring);
	ring = header_of(process) ?
		       take_spare_ring(process->output, session) ?: add_ring(process, session) :
		       NULL;
	thread->rings[session] = ring;
	if (!ring)
		return NULL;
	set_owner(ring, thread);
	return &ring->writer;
}

static void count_lost_without_ring(const struct thread *thread, unsigned int session,
				    uint64_t count)
{
	struct lttctf_buffer_header *header = header_of(thread->process);

	(header ? header->lost_without_ring : rundir.doorbell->lost_without_file)[session] += count;
}

void output_to_ring(struct thread *thread, unsigned int session, const struct event_type *type,
		    const uint64_t *slots, const uint32_t *stack)
{
	struct lttctf_ring_writer *writer = writer_of(thread, session);
	struct lttctf_event_record *record;
	struct lttctf_event event;
	size_t size;

	if (!writer)
		return count_lost_without_ring(thread, session, 1);
	lttctf_event_measure(&event, &type->site, slots);
	size = event.size + (stack ? sizeof(uint64_t) : 0);
	if (writer->records_cpu)
		lttctf_ring_set_cpu(writer, thread->cpu);
	record = lttctf_ring_reserve(writer, size);
	if (!record)
		return;
	lttctf_event_write(&event, record, probe_now_in(writer->clock), stack);
	lttctf_ring_commit(writer, record, size);
}

void output_count_lost(struct thread *thread, uint32_t sessions, uint64_t count,
		       enum lttctf_loss_cause cause)
{
	FOR_EACH_BIT(session, sessions) {
		struct lttctf_ring_writer *writer = writer_of(thread, session);

		if (writer)
			lttctf_ring_count_lost(writer, count, cause);
		else
			count_lost_without_ring(thread, session, count);
	}
}

void output_fire_triggers(const struct process *process, uint32_t sessions,
			  const struct event_type *type)
{
	lttctf_doorbell_request_snapshot(rundir.doorbell, sessions, process->pid, type->id);
}

void output_rename(struct thread *thread)
{
	for (unsigned int session = 0; session < LTTCTF_MAX_SESSIONS; session++) {
		if (thread->rings[session])
			set_owner(thread->rings[session], thread);
	}
}

void output_release_rings(struct thread *thread)
{
	for (unsigned int session = 0; session < LTTCTF_MAX_SESSIONS; session++) {
		struct output_ring *ring = thread->rings[session];

		if (!ring)
			continue;
		ring->next_spare = thread->process->output->spare_rings;
		thread->process->output->spare_rings = ring;
		thread->rings[session] = NULL;
	}
}
