#include "tools/analysis/exports/perfetto-tracks.h"

#include "tools/symbols/stack-text.h"

/* Above the kernel's pids, for those that are unknown or that another host or image has too. */
#define SPARE_PIDS (1 << 22)
/* For each name, so many tracks are used again. Perfetto shows them as one. */
#define MAX_REUSED_TRACKS 1024

void perfetto_open_packet(struct writer *writer, unsigned int field)
{
	writer->packet = proto_open(writer->out, TRACE_PACKET);
	proto_add_number(writer->out, PACKET_SEQUENCE, 1);
	proto_add_number(writer->out, PACKET_FLAGS,
			 writer->last_uuid ? NEEDS_STATE : STATE_CLEARED);
	writer->message = proto_open(writer->out, field);
}

void perfetto_close_packet(struct writer *writer, const int64_t *time)
{
	proto_close(writer->out, writer->message);
	if (time)
		proto_add_number(writer->out, PACKET_TIME, *time > 0 ? *time : 0);
	if (writer->interned.size) {
		size_t start = proto_open(writer->out, PACKET_INTERNED);

		buffer_add(writer->out, writer->interned.data, writer->interned.size);
		proto_close(writer->out, start);
		writer->interned.size = 0;
	}
	proto_close(writer->out, writer->packet);
	exporter_flush_if_full(writer->exporter);
}

uint64_t perfetto_intern(struct writer *writer, unsigned int kind, const void *subject)
{
	struct map *ids =
		&writer->ids[kind == INTERNED_ANNOTATION_STRING ? 2 : kind - INTERNED_EVENT_NAME];
	uint64_t *id = map_get(ids, KEY(subject));
	char *stack = NULL;
	size_t start;

	if (*id)
		return *id;
	*id = ids->count;
	if (kind == INTERNED_ANNOTATION_STRING)
		subject = stack = stack_to_text(subject, SIZE_MAX);
	start = proto_open(&writer->interned, kind);
	proto_add_number(&writer->interned, INTERNED_ID, *id);
	proto_add_text(&writer->interned, INTERNED_TEXT, subject);
	proto_close(&writer->interned, start);
	free(stack);
	return *id;
}

void perfetto_open_track(struct writer *writer, uint64_t *uuid)
{
	perfetto_open_packet(writer, PACKET_TRACK);
	*uuid = *uuid ? *uuid : ++writer->last_uuid;
	proto_add_number(writer->out, TRACK_UUID, *uuid);
}

struct track *perfetto_process_track(struct writer *writer, struct process *process)
{
	struct track *track = process->slots[PROCESS_TRACK];
	uint64_t *users;
	size_t start;
	char *name;

	if (track)
		return track;
	process->slots[PROCESS_TRACK] = track =
		arena_alloc(&writer->analysis->arena, sizeof(*track));
	users = map_get(&writer->pids, process->pid);
	track->pid = process->pid <= 0 || (*users)++ ? SPARE_PIDS + (int64_t)process->index :
						       process->pid;
	name = xformat("%s[%jd] on %s", process->name, (intmax_t)process->pid, process->host);
	perfetto_open_track(writer, &track->uuid);
	start = proto_open(writer->out, TRACK_PROCESS);
	proto_add_number(writer->out, PROCESS_PID, track->pid);
	proto_add_text(writer->out, PROCESS_NAME, name);
	proto_close(writer->out, start);
	perfetto_close_packet(writer, NULL);
	free(name);
	return track;
}

uint64_t perfetto_thread_track(struct writer *writer, struct thread *thread)
{
	struct track *track = thread->slots[THREAD_TRACK];
	int64_t pid = perfetto_process_track(writer, thread->process)->pid;
	size_t start;

	if (!track)
		thread->slots[THREAD_TRACK] = track =
			arena_alloc(&writer->analysis->arena, sizeof(*track));
	if (track->name == thread->name)
		return track->uuid;
	track->name = thread->name;
	perfetto_open_track(writer, &track->uuid);
	start = proto_open(writer->out, TRACK_THREAD);
	proto_add_number(writer->out, THREAD_PID, pid);
	proto_add_number(writer->out, THREAD_TID,
			 thread->tid <= 0 ? 2 * SPARE_PIDS + (int64_t)track->uuid :
			 thread->tid == thread->process->pid ? pid :
							       thread->tid);
	proto_add_text(writer->out, THREAD_NAME, thread->name);
	proto_close(writer->out, start);
	perfetto_close_packet(writer, NULL);
	return track->uuid;
}

static uint64_t add_named_track(struct writer *writer, struct process *process,
				const struct label *label, bool is_counter)
{
	uint64_t parent = perfetto_process_track(writer, process)->uuid;
	uint64_t uuid = 0;

	perfetto_open_track(writer, &uuid);
	proto_add_number(writer->out, TRACK_PARENT, parent);
	proto_add_text(writer->out, TRACK_NAME, label->text);
	if (is_counter)
		proto_close(writer->out, proto_open(writer->out, TRACK_COUNTER));
	perfetto_close_packet(writer, NULL);
	return uuid;
}

uint64_t perfetto_counter_track(struct writer *writer, struct process *process,
				const struct label *label)
{
	uint64_t *uuid =
		DICTIONARY_GET(&writer->counter_tracks, uint64_t, KEY(process), KEY(label));

	return *uuid ?: (*uuid = add_named_track(writer, process, label, true));
}

uint64_t perfetto_span_track(struct writer *writer, const struct span_state *span, int64_t end)
{
	struct process *process = span->thread->process;
	struct span_tracks *tracks = DICTIONARY_GET(&writer->span_tracks, struct span_tracks,
						    KEY(process), KEY(span->label));
	size_t at = 0;

	while (at < tracks->count && tracks->items[at].busy_until >= span->begin)
		at++;
	if (at == MAX_REUSED_TRACKS)
		return add_named_track(writer, process, span->label, false);
	if (at == tracks->count) {
		tracks->items = arena_extend(&writer->span_tracks.arena, tracks->items,
					     tracks->count++, sizeof(*tracks->items));
		tracks->items[at].uuid = add_named_track(writer, process, span->label, false);
	}
	tracks->items[at].busy_until = end;
	return tracks->items[at].uuid;
}

void perfetto_open_event(struct writer *writer, uint64_t track, int type, const char *name)
{
	perfetto_open_packet(writer, PACKET_EVENT);
	proto_add_number(writer->out, EVENT_TYPE, type);
	proto_add_number(writer->out, EVENT_TRACK, track);
	if (name)
		proto_add_number(writer->out, EVENT_NAME_ID,
				 perfetto_intern(writer, INTERNED_EVENT_NAME, name));
}

size_t perfetto_open_annotation(struct writer *writer, const char *name)
{
	size_t start = proto_open(writer->out, EVENT_ANNOTATION);

	proto_add_number(writer->out, ANNOTATION_NAME_ID,
			 perfetto_intern(writer, INTERNED_ANNOTATION_NAME, name));
	return start;
}

void perfetto_annotate_number(struct writer *writer, const char *name, unsigned int field,
			      uint64_t number)
{
	size_t start = perfetto_open_annotation(writer, name);

	proto_add_number(writer->out, field, number);
	proto_close(writer->out, start);
}

void perfetto_add_stack(struct writer *writer, const struct stack *stack)
{
	if (stack)
		perfetto_annotate_number(
			writer, "stack", ANNOTATION_STRING_ID,
			perfetto_intern(writer, INTERNED_ANNOTATION_STRING, stack));
}
