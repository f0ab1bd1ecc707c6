/* For perfetto.c: packets, the texts that they refer to by number, tracks and events. */
#ifndef LTTCTF_ANALYSIS_EXPORTS_PERFETTO_TRACKS_H
#define LTTCTF_ANALYSIS_EXPORTS_PERFETTO_TRACKS_H

#include "tools/analysis/analyzers/thread-states.h"
#include "tools/analysis/exports/export.h"
#include "tools/analysis/exports/protobuf.h"

/* clang-format off */
/* Field numbers and constants of Perfetto's protos/perfetto/trace/. */
enum { TRACE_PACKET = 1 };
enum { PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11,
       PACKET_INTERNED = 12, PACKET_FLAGS = 13, PACKET_TRACK = 60 };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4,
       TRACK_PARENT = 5, TRACK_COUNTER = 8 };
enum { PROCESS_PID = 1, PROCESS_NAME = 6, THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum { COUNTER_UNIT = 3, UNIT_BYTES = 3 };
enum { EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_NAME_ID = 10, EVENT_TRACK = 11,
       EVENT_COUNTER_VALUE = 30, EVENT_REAL_COUNTER_VALUE = 44, EVENT_FLOW = 47 };
enum { SLICE_BEGIN = 1, SLICE_END = 2, INSTANT = 3, COUNTER = 4 };
enum { ANNOTATION_NAME_ID = 1, ANNOTATION_UNSIGNED = 3, ANNOTATION_SIGNED = 4, ANNOTATION_DOUBLE = 5,
       ANNOTATION_STRING = 6, ANNOTATION_POINTER = 7, ANNOTATION_STRING_ID = 17 };
enum { INTERNED_EVENT_NAME = 2, INTERNED_ANNOTATION_NAME = 3, INTERNED_ANNOTATION_STRING = 29,
       INTERNED_ID = 1, INTERNED_TEXT = 2 };
/* clang-format on */

struct track {
	uint64_t uuid;
	int64_t pid;
	const char *name; /* as last described */
	uint64_t counter_uuid;
	uint64_t counter_value;
	uint64_t state_uuid;
	struct thread_period period; /* whose slice is open, if it has a thread */
};

/* The tracks for the spans of one name that do not nest. */
struct span_tracks {
	struct {
		uint64_t uuid;
		int64_t busy_until;
	} * items;
	size_t count;
};

struct writer {
	struct analysis *analysis;
	struct exporter *exporter;
	struct thread_states *states;
	struct buffer *out;
	struct buffer interned; /* for the packet being written */
	struct buffer scratch;
	struct map ids[3]; /* of event names, field names and stacks, by address */
	struct map pids;
	struct dictionary span_tracks; /* these two are by process and label */
	struct dictionary counter_tracks;
	uint64_t last_uuid;
	size_t packet;
	size_t message;
};

void perfetto_open_packet(struct writer *writer, unsigned int field);
void perfetto_close_packet(struct writer *writer, const int64_t *time);

/* `subject` is a text that outlasts the export, or for INTERNED_ANNOTATION_STRING a stack. */
uint64_t perfetto_intern(struct writer *writer, unsigned int kind, const void *subject);

/* Each of these describes a track that is new. */
void perfetto_open_track(struct writer *writer, uint64_t *uuid);
struct track *perfetto_process_track(struct writer *writer, struct process *process);
uint64_t perfetto_thread_track(struct writer *writer, struct thread *thread);
uint64_t perfetto_counter_track(struct writer *writer, struct process *process,
				const struct label *label);

/* A track under its process, named as the span is, that nothing else uses until `end`. */
uint64_t perfetto_span_track(struct writer *writer, const struct span_state *span, int64_t end);

/* Opens a packet. `name` may be NULL. */
void perfetto_open_event(struct writer *writer, uint64_t track, int type, const char *name);

/* Returns what proto_close() needs. */
size_t perfetto_open_annotation(struct writer *writer, const char *name);
void perfetto_annotate_number(struct writer *writer, const char *name, unsigned int field,
			      uint64_t number);
void perfetto_add_stack(struct writer *writer, const struct stack *stack);

/* From perfetto-states.c. Each thread's states have a track of their own, below the thread's. */
void perfetto_follow_states(struct writer *writer);
void perfetto_end_states(void *writer, struct process *process);
uint64_t perfetto_state_track(struct writer *writer, struct thread *thread);

#endif
