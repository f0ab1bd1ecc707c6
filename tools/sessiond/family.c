#include "tools/sessiond/family.h"

#include "tools/sessiond/drain.h"

/* Bounds the table that a damaged key can make us allocate. */
#define MOST_GUESTS (UINT32_C(1) << 24)

struct family *family_create(struct session *session, struct store *store,
			     const struct buffer_file *file)
{
	struct family *family = xcalloc(1, sizeof(*family));

	*family = (struct family){ .session = session,
				   .store = store,
				   .file = file,
				   .introduces_all = session_is_recording(session) };
	return family;
}

struct trace *family_trace_of(struct family *family, const struct lttctf_owner *process)
{
	uint32_t key = process->process_key;
	struct member *member;

	if (key > buffer_file_live_header(family->file)->last_guest_key || key > MOST_GUESTS)
		return NULL;
	family->by_key = xgrow(family->by_key, &family->capacity, (size_t)key + 1, sizeof(void *));
	if (!family->by_key[key])
		family->by_key[key] = xcalloc(1, sizeof(*member));
	member = family->by_key[key];
	if (member->trace)
		return member->trace;

	member->process = *process;
	member->trace = trace_create(family->session, family->store, family->file, process,
				     &member->counts);
	family->store->tally->total->processes += !member->is_counted;
	member->is_counted = true;
	/* Its entries may have been passed over while it had no trace. */
	if (!family->introduces_all)
		family->journal_position = 0;
	return member->trace;
}

struct trace *family_own_trace(struct family *family)
{
	const struct lttctf_buffer_header *header = &family->file->header;
	struct lttctf_owner process = { .pid = header->pid, .parent_pid = header->parent_pid };

	return family_trace_of(family, &process);
}

struct trace *family_find_trace(const struct family *family, uint32_t key)
{
	return key < family->capacity && family->by_key[key] ? family->by_key[key]->trace : NULL;
}

void family_close_traces(struct family *family)
{
	for (struct drain *drain = family->drains; drain; drain = drain->next)
		drain_leave_stream(drain);
	for (size_t key = 0; key < family->capacity; key++) {
		struct trace *trace = family_find_trace(family, key);

		if (trace) {
			trace_finish(trace);
			family->by_key[key]->trace = NULL;
			family->introduces_all = false;
		}
	}
}

void family_tell_losses(const struct family *family, struct tally *tally)
{
	for (size_t key = 0; key < family->capacity; key++) {
		const struct member *member = family->by_key[key];

		if (member)
			tally_tell_loss(tally, family->file->header.program, member->process.pid,
					&member->counts);
	}
}

void family_free(struct family *family)
{
	while (family->drains) {
		struct drain *drain = family->drains;

		family->drains = drain->next;
		free(drain);
	}
	writers_free(family->writers);
	for (size_t key = 0; key < family->capacity; key++)
		free(family->by_key[key]);
	free(family->by_key);
	free(family);
}
