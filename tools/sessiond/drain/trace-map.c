#include "tools/sessiond/drain/trace-map.h"

struct trace_map trace_map_make(struct session *session, struct store *store,
				const struct buffer_file *file)
{
	struct trace_map traces = { session, store, file,
				    .owes_own_trace = session_is_recording(session) };

	traces.members = xgrow(NULL, &traces.capacity, 1, sizeof(void *));
	return traces;
}

void trace_map_free(struct trace_map *traces)
{
	FOR_EACH_MEMBER(member, traces)
		free(member);
	free(traces->members);
}

/* Where the member with that key is, or belongs. */
static size_t place_of(const struct trace_map *traces, uint32_t key)
{
	size_t low = 0;
	size_t high = traces->member_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (traces->members[middle]->process.process_key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct member *trace_map_find_member(const struct trace_map *traces, uint32_t key)
{
	size_t place = place_of(traces, key);

	return place < traces->member_count && traces->members[place]->process.process_key == key ?
		       traces->members[place] :
		       NULL;
}

static struct member *add_member(struct trace_map *traces, uint32_t key)
{
	size_t place = place_of(traces, key);

	traces->members =
		xgrow(traces->members, &traces->capacity, traces->member_count + 1, sizeof(void *));
	memmove(&traces->members[place + 1], &traces->members[place],
		(traces->member_count++ - place) * sizeof(void *));
	traces->members[place] = xcalloc(1, sizeof(struct member));
	return traces->members[place];
}

struct trace *trace_map_get(struct trace_map *traces, const struct lttctf_owner *process)
{
	uint32_t key = process->process_key;
	struct member *member;

	if (key > buffer_file_live_header(traces->file)->last_child_key)
		return NULL;
	member = trace_map_find_member(traces, key) ?: add_member(traces, key);
	if (member->trace)
		return member->trace;

	member->process = *process;
	member->trace = trace_create(traces->session, traces->store, traces->file, process,
				     &member->counts);
	if (!member->is_counted)
		tally_count_process(traces->store->tally, process->pid,
				    key || (traces->file->header.flags & LTTCTF_BUFFER_FORKED));
	member->is_counted = true;
	traces->must_reread_journal |= key < traces->journal_keys;
	return member->trace;
}

struct trace *trace_map_get_own(struct trace_map *traces)
{
	const struct lttctf_buffer_header *header = &traces->file->header;
	struct lttctf_owner process = { .pid = header->pid, .parent_pid = header->parent_pid };

	return trace_map_get(traces, &process);
}

static void tell_loss(const struct trace_map *traces, const struct member *member,
		      struct tally *tally)
{
	tally_tell_loss(tally, traces->file->header.program, member->process.pid, &member->counts);
}

void trace_map_tell_losses(const struct trace_map *traces, struct tally *tally)
{
	FOR_EACH_MEMBER(member, traces)
		tell_loss(traces, member, tally);
}

void trace_map_finish_all(struct trace_map *traces)
{
	FOR_EACH_MEMBER(member, traces) {
		if (member->trace) {
			trace_finish(member->trace);
			member->trace = NULL;
			traces->owes_own_trace = false;
		}
	}
}

void trace_map_remove_done(struct trace_map *traces)
{
	size_t kept = 0;

	FOR_EACH_MEMBER(member, traces) {
		if (!member->is_done) {
			traces->members[kept++] = member;
			continue;
		}
		if (member->trace)
			trace_finish(member->trace);
		tell_loss(traces, member, &traces->session->tally);
		free(member);
	}
	traces->member_count = kept;
}
