#include "tools/sessiond/drain/subscription.h"

#include "tools/sessiond/drain/drain.h"

struct family *family_create(struct session *session, struct store *store,
			     const struct buffer_file *file)
{
	struct family *family = xcalloc(1, sizeof(*family));

	*family = (struct family){ .session = session,
				   .store = store,
				   .file = file,
				   .owes_own_trace = session_is_recording(session) };
	family->members = xgrow(NULL, &family->capacity, 1, sizeof(void *));
	return family;
}

/* Where the member with that key is, or belongs. */
static size_t place_of(const struct family *family, uint32_t key)
{
	size_t low = 0;
	size_t high = family->member_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (family->members[middle]->process.process_key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct member *family_find_member(const struct family *family, uint32_t key)
{
	size_t place = place_of(family, key);

	return place < family->member_count && family->members[place]->process.process_key == key ?
		       family->members[place] :
		       NULL;
}

static struct member *add_member(struct family *family, uint32_t key)
{
	size_t place = place_of(family, key);

	family->members =
		xgrow(family->members, &family->capacity, family->member_count + 1, sizeof(void *));
	memmove(&family->members[place + 1], &family->members[place],
		(family->member_count++ - place) * sizeof(void *));
	family->members[place] = xcalloc(1, sizeof(struct member));
	return family->members[place];
}

struct trace *family_trace_of(struct family *family, const struct lttctf_owner *process)
{
	uint32_t key = process->process_key;
	struct member *member;

	if (key > buffer_file_live_header(family->file)->last_child_key)
		return NULL;
	member = family_find_member(family, key) ?: add_member(family, key);
	if (member->trace)
		return member->trace;

	member->process = *process;
	member->trace = trace_create(family->session, family->store, family->file, process,
				     &member->counts);
	if (!member->is_counted)
		tally_count_process(family->store->tally, process->pid,
				    key || (family->file->header.flags & LTTCTF_BUFFER_FORKED));
	member->is_counted = true;
	family->must_reread_journal |= key < family->journal_keys;
	return member->trace;
}

struct trace *family_own_trace(struct family *family)
{
	const struct lttctf_buffer_header *header = &family->file->header;
	struct lttctf_owner process = { .pid = header->pid, .parent_pid = header->parent_pid };

	return family_trace_of(family, &process);
}

void family_close_traces(struct family *family)
{
	for (struct drain *drain = family->drains; drain; drain = drain->next)
		drain_leave_stream(drain);
	FOR_EACH_MEMBER(member, family) {
		if (member->trace) {
			trace_finish(member->trace);
			member->trace = NULL;
			family->owes_own_trace = false;
		}
	}
}

static void tell_loss(const struct family *family, const struct member *member, struct tally *tally)
{
	tally_tell_loss(tally, family->file->header.program, member->process.pid, &member->counts);
}

/* What a ring has discarded since its last sync record is put down to that record's owner. */
static void leave_streams_of_guests(struct family *family)
{
	for (struct drain *drain = family->drains; drain; drain = drain->next) {
		const struct member *member =
			drain->stream ? family_find_member(
						family, drain->stream->trace->process.process_key) :
					NULL;

		if (member && member->is_done) {
			drain_settle(drain, false);
			drain_leave_stream(drain);
		}
	}
}

void family_dismiss_guests(struct family *family)
{
	bool any_is_done = false;
	size_t kept = 0;

	FOR_EACH_MEMBER(member, family)
		any_is_done |= member->is_done;
	if (!any_is_done)
		return;
	leave_streams_of_guests(family);
	FOR_EACH_MEMBER(member, family) {
		if (!member->is_done) {
			family->members[kept++] = member;
			continue;
		}
		if (member->trace)
			trace_finish(member->trace);
		tell_loss(family, member, &family->session->tally);
		free(member);
	}
	family->member_count = kept;
}

void family_tell_losses(const struct family *family, struct tally *tally)
{
	FOR_EACH_MEMBER(member, family)
		tell_loss(family, member, tally);
}

void family_free(struct family *family)
{
	while (family->drains) {
		struct drain *drain = family->drains;

		family->drains = drain->next;
		free(drain);
	}
	writers_free(family->writers);
	FOR_EACH_MEMBER(member, family)
		free(member);
	free(family->members);
	free(family);
}
