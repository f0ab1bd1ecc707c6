/* An event with what is known about it: its process, its thread and the span that it is part of. */
#ifndef LTTCTF_ANALYSIS_PASS_EVENT_H
#define LTTCTF_ANALYSIS_PASS_EVENT_H

#include "tools/spans/pairer.h"
#include "tools/symbols/image.h"

#define MAX_ANALYZERS 24

/* The shim's fields by meaning. event.c lists the names that each goes by. */
enum field {
	FIELD_ADDRESS,
	FIELD_BYTES,
	FIELD_COMMAND,
	FIELD_CONDITION,
	FIELD_DIRECTORY_FD,
	FIELD_DOMAIN,
	FIELD_ERRNO,
	FIELD_ERROR_TEXT,
	FIELD_FD,
	FIELD_FLAGS,
	FIELD_FROM_PIPE,
	FIELD_FUNCTION,
	FIELD_HOST_ERROR,
	FIELD_LENGTH,
	FIELD_LOCAL_ADDRESS,
	FIELD_LOCK,
	FIELD_MAPPING,
	FIELD_MEMBERS,
	FIELD_MODE,
	FIELD_NEW_LENGTH,
	FIELD_OTHER_FD,
	FIELD_PATH,
	FIELD_PID,
	FIELD_POINTER,
	FIELD_PROTECTION,
	FIELD_PROTOCOL,
	FIELD_REPEATED,
	FIELD_RESULT,
	FIELD_SERVER,
	FIELD_SIZE,
	FIELD_SOCKET_ERROR,
	FIELD_STATUS,
	FIELD_TEXT,
	FIELD_THREAD,
	FIELD_WAITED,
	FIELD_WEIGHT,
	FIELD_COUNT,
};

/* The name of a span or of a single event. Equal ones have one address. */
struct label {
	const char *text;
	struct location *function; /* for func:entry */
	const char *call; /* the text after "libc:" or "syscall:", or NULL */
	const char *libc_name; /* the same, but as libc calls it */
	bool is_system_call;
};

/* What an event may tell of the life of its process or of a thread. */
enum lifecycle {
	LIFECYCLE_NONE,
	LIFECYCLE_MODULE_LOAD,
	LIFECYCLE_SHIM_NOTICE,
	LIFECYCLE_EXEC_NOTICE,
	LIFECYCLE_EXEC_CALL,
	LIFECYCLE_EXIT_CALL,
	LIFECYCLE_THREAD_START,
	LIFECYCLE_THREAD_EXIT,
	LIFECYCLE_JOIN,
};

/* What a report needs recorded, if it is to know which threads ended inside a span. */
#define THREAD_END_PATTERNS "libc:thread_start,libc:pthread_exit,libc:*join*"

/* What an event of LTTng's own libraries is. */
enum lttng_kind { LTTNG_NONE, LTTNG_MODULE, LTTNG_CALL, LTTNG_FUNCTION };

struct event_class {
	/* NULL for func:entry and func:exit, where it is the function's. */
	const struct label *label;
	const char *name;
	const char *group; /* as "@files"; or "" */
	enum span_role role;
	struct span_class span;
	const struct event_class *as_exit; /* for func:unwind, which ends functions */
	enum lifecycle lifecycle;
	int stack_field;
	enum lttng_kind lttng;
	int caller_context; /* the index of LTTng's `ip` in the stream's context, or -1 */
	/* For system-calls.c. */
	const char *family; /* equal for a libc call and the system call that it makes */
	bool is_io;
	bool is_stamped_first;
	int8_t fields[FIELD_COUNT]; /* indexes, or -1 */
	uint32_t wanted_by; /* a bit for each analyzer that has an operation */
	int operations[MAX_ANALYZERS];
};

/* Where an analyzer may keep something of its own. */
enum process_slot {
	PROCESS_HEAP,
	PROCESS_MAPPINGS,
	PROCESS_GROWTH,
	PROCESS_DESCRIPTORS,
	PROCESS_SUMMARY,
	PROCESS_TRACK,
	PROCESS_HISTORY,
	PROCESS_SLOTS
};
enum thread_slot {
	THREAD_RELEASED,
	THREAD_LATEST_BLOCK,
	THREAD_MAPPINGS,
	THREAD_LOCKS,
	THREAD_TRACK,
	THREAD_STATES,
	THREAD_HISTORY,
	THREAD_SLOTS
};
enum span_slot {
	SPAN_CALL,
	SPAN_OUTER_CALL,
	SPAN_TRACK,
	SPAN_DESCRIPTION,
	SPAN_OTHER_DESCRIPTION,
	SPAN_LOCK,
	SPAN_ACTIVITY,
	SPAN_SLOTS
};

/* One program in one process, from a fork or an exec to an exec or its end. */
struct process {
	size_t index;
	int64_t pid;
	const char *name;
	const char *title; /* what it has called itself, as ps shows it; or NULL */
	const char *host;
	const struct image *image; /* of the piece in which it was first seen */
	struct process *parent;
	struct process *predecessor; /* the image that it replaced */
	bool has_execed;
	bool will_exec; /* as the probe saw */
	bool is_attached; /* it ran before it was traced, or was forked from one that did */
	int64_t first_time;
	int64_t last_time;
	/* When it or the recording ended. It is set before the analyzers hear of its end. */
	int64_t end_time;
	int64_t final_time; /* the same, even if that is after the range */
	const struct ctf_process_end *end; /* NULL if the trace does not say */
	struct map threads; /* by tid */
	struct map thread_handles; /* those that may yet be joined, by pthread_t */
	struct map functions; /* labels, by address */
	void *slots[PROCESS_SLOTS];
};

struct span_state {
	union {
		struct span head;
		const struct label *label; /* its name for the pairer */
	};
	const struct event_class *class; /* of its beginning */
	struct thread *thread; /* on which it began */
	size_t depth; /* how many spans were open there */
	const struct stack *stack;
	int64_t begin;
	/* A request's number, from 1. A stage has that of the newest with its key, if there is one.
	 */
	uint64_t request;
	uint64_t inner_ns; /* in the spans directly inside it */
	uint64_t repeated_ns; /* of that, in system calls that do its own work */
	bool is_counted; /* it is selected, though it may begin before the range */
	bool is_repeat; /* see system-calls.h */
	bool is_part_of_outer; /* it is a repeat of the call around it */
	bool has_counted_repeat; /* though it is not selected itself */
	struct ctf_value fields; /* a copy, in `storage` */
	struct buffer storage;
	void *slots[SPAN_SLOTS];
};

/* A thread's latest call, if an event of the other kind may yet repeat it. */
struct last_call {
	const struct event_class *class; /* or NULL */
	int error;
	bool is_counted;
};

struct thread {
	struct span_stack open; /* of struct span_state; the pairer needs it first */
	struct process *process;
	int64_t tid;
	const char *name;
	int64_t last_time;
	int64_t join_time; /* or 0 */
	bool has_exited; /* though its cleanup may still have events */
	struct last_call last_call;
	const struct label *late_repeat; /* a system call whose libc call ended before it */
	void *slots[THREAD_SLOTS];
};

struct event {
	const struct ctf_item *item;
	const struct event_class *class;
	const struct label *label;
	const struct image *image;
	const struct stack *caller; /* if the trace has just that one frame */
	struct thread *thread;
	struct process *process;
	int64_t time;
	int operation; /* what the analyzer's classify() returned for the class */
	/* The span that it begins or ends, or NULL. It is its thread's innermost, except at the
	 * beginning of a request. */
	struct span_state *span;
	/* False if it is before --begin or not selected, and serves only to follow the state. */
	bool is_counted;
	bool is_repeat; /* see system-calls.h */
};

/* Sets the indexes of a class's fields. */
void event_class_find_fields(struct event_class *class, const struct ctf_type *fields);

/* Whether it is a call among these names of libc's, which have a space between each two. */
bool event_class_is_one_of(const struct event_class *class, const char *calls);

/* Whether it is one by which the tracer describes a process. */
bool event_class_is_journal(const struct event_class *class);

struct operation_row {
	const char *calls;
	int operation;
};

/* The operation of the first row that lists the class, or 0. The last row is { 0 }. */
int event_class_operation(const struct event_class *class, const struct operation_row *rows);

/* The event's own field, or else that of the beginning that it ends; or NULL. */
static inline const struct ctf_value *event_value(const struct event *event, enum field field)
{
	const struct span_state *span = event->span;

	if (event->class->fields[field] >= 0)
		return &event->item->fields.items[event->class->fields[field]];
	if (span && span->class->fields[field] >= 0)
		return &span->fields.items[span->class->fields[field]];
	return NULL;
}

/* 0 if there is none. */
static inline int64_t event_number(const struct event *event, enum field field)
{
	const struct ctf_value *value = event_value(event, field);

	return value && value->type->kind == CTF_INTEGER ? (int64_t)value->bits : 0;
}

/* NULL if there is none, or the program gave none. */
const char *event_text(const struct event *event, enum field field);

static inline const struct stack *event_stack(const struct event *event)
{
	if (event->class->stack_field >= 0)
		return image_stack(event->image,
				   event->item->fields.items[event->class->stack_field].bits);
	return event->class->role == SPAN_END && event->span ? event->span->stack : event->caller;
}

static inline bool event_ends_span(const struct event *event)
{
	return event->class->role == SPAN_END && event->span;
}

/* The depth must not be 0. */
static inline struct span_state *innermost_span(const struct thread *thread)
{
	return (struct span_state *)thread->open.spans + thread->open.depth - 1;
}

/* An event after the join shows that the join was of an earlier thread with its handle or id. */
static inline bool thread_has_ended(const struct thread *thread)
{
	return thread->has_exited || (thread->join_time && thread->join_time >= thread->last_time);
}

/* Until when the spans that it never ended were open. */
static inline int64_t thread_end_time(const struct thread *thread)
{
	if (!thread_has_ended(thread))
		return thread->process->end_time;
	return thread->has_exited ? thread->last_time : thread->join_time;
}

/* The same for an analyzer that follows spans to their ends. */
static inline int64_t thread_final_time(const struct thread *thread)
{
	return thread_has_ended(thread) ? thread_end_time(thread) : thread->process->final_time;
}

/* The same two for a span that never ended. A request outlives the thread that began it. */
static inline int64_t span_end_time(const struct span_state *span)
{
	return span->head.is_request ? span->thread->process->end_time :
				       thread_end_time(span->thread);
}

static inline int64_t span_final_time(const struct span_state *span)
{
	return span->head.is_request ? span->thread->process->final_time :
				       thread_final_time(span->thread);
}

/* Of a request or a stage. */
static inline uint64_t span_key(const struct span_state *span)
{
	return span->fields.items[0].bits;
}

/* An exec that works has no end, and nothing is missing. */
static inline bool span_is_exec(const struct span_state *span)
{
	return span->class->lifecycle == LIFECYCLE_EXEC_CALL;
}

/* The same goes for the system calls that exit. */
static inline bool span_never_ends(const struct span_state *span)
{
	enum lifecycle lifecycle = span->class->lifecycle;

	return span_is_exec(span) || lifecycle == LIFECYCLE_EXIT_CALL ||
	       lifecycle == LIFECYCLE_THREAD_EXIT;
}

static inline uint64_t span_elapsed(const struct span_state *span, int64_t now)
{
	return now > span->begin ? (uint64_t)now - (uint64_t)span->begin : 0;
}

static inline uint64_t span_self_time(const struct span_state *span, int64_t now)
{
	return span_elapsed(span, now) > span->inner_ns ? span_elapsed(span, now) - span->inner_ns :
							  0;
}

/* The self time of a call, with that of the system calls which do its work. */
static inline uint64_t span_call_time(const struct span_state *span, int64_t now)
{
	uint64_t others =
		span->inner_ns > span->repeated_ns ? span->inner_ns - span->repeated_ns : 0;

	return span_elapsed(span, now) > others ? span_elapsed(span, now) - others : 0;
}

#endif
