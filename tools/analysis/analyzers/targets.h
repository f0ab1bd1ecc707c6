/* What descriptors lead to, with the sums of the calls on each: for the files and net reports. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_TARGETS_H
#define LTTCTF_ANALYSIS_ANALYZERS_TARGETS_H

#include "tools/analysis/analyzers/descriptors.h"
#include "tools/analysis/analyzers/failure.h"
#include "tools/analysis/analyzers/timeouts.h"

#define TARGET_PATTERNS \
	"@files,@net,libc:*fork*,libc:posix_spawn,libc:popen,libc:pclose,libc:epoll_create*"

/* A file has a name alone. A socket has a protocol, and its name is its peer's or NULL. */
struct target_name {
	const char *name;
	const char *protocol;
	const char *local; /* of a server */
};

/* All of one type, so that they can be added up in a loop. */
struct target_sums {
	uint64_t ns;
	uint64_t read_ns;
	uint64_t write_ns;
	uint64_t sync_ns;
	uint64_t calls;
	uint64_t repeated_calls; /* copies that another row of the same report has too */
	uint64_t repeated_ns;
	uint64_t unfinished; /* calls that had not returned at the end */
	uint64_t opens;
	uint64_t failures;
	uint64_t read_bytes;
	uint64_t written_bytes;
	uint64_t replies;
	uint64_t reply_ns;
	uint64_t unanswered;
	uint64_t unanswered_ns;
};

struct target {
	struct target_name id;
	struct target_sums sums;
	uint64_t longest_reply_ns;
	const struct stack *first_stack;
	/* Set if it stands for one descriptor whose name may come later. Its sums belong there. */
	struct target *same_as;
	/* The same, if it got its name after a change of some session's rules. */
	struct target *same_unless_closed;
};

struct failure {
	const struct target *target;
	const char *new_path; /* of a rename or a link */
	const char *call;
	int error;
	uint64_t count;
	const struct stack *first_stack;
};

#define ENDED_TABLES 64

/* A request to a peer, and its wait for an answer. */
struct reply {
	struct thread *thread;
	const struct target *peer;
	const struct stack *stack; /* of the send */
	int64_t since;
	int64_t end;
	bool is_answered;
	bool is_selected;
};

struct targets {
	struct analysis *analysis;
	struct dictionary all;
	struct dictionary failures;
	struct timeouts timeouts;
	struct map clients; /* the descriptions that replies.c follows */
	struct descriptors *ended[ENDED_TABLES];
	size_t ended_count;
	size_t kept_apart; /* targets that have `same_as` */
	struct buffer scratch;
	uint64_t assumed; /* descriptors that were used on the strength of FROM_ASSUMPTION */
	uint64_t unconfirmed; /* connections */
	uint64_t unmatched_requests; /* whose replies could not be told apart */
	uint64_t cut_requests; /* that were still waiting at the end of the range */
	uint64_t pipes;
	bool has_undescribed; /* the shim could not ask the kernel about some descriptor */
	bool lacks_socket_errors;
	bool has_file_calls; /* of @files, which has read, write and close */
	void (*on_reply)(void *context, const struct reply *reply); /* may be NULL */
	void *context;
};

extern const struct analyzer target_analyzer;

struct target *target_named(struct targets *targets, struct target_name name);

/* The file that the event names by a path, made absolute, with `more` as a last component. */
struct target *target_of_path(struct targets *targets, const struct event *event, const char *more);

/* (stdout), (descriptor 7) */
struct target *target_of_number(struct targets *targets, int64_t fd, bool is_socket);

/* One that was opened unseen gets a name from its number. */
struct description *target_description(struct targets *targets, const struct event *event,
				       int64_t fd);

/* Adds the call, its time and any failure. Returns false, having added nothing, if it does not
 * count. */
bool target_add_call(struct targets *targets, struct target *target, const struct event *event);

/* The two halves of that, for an event that counts. */
void target_add_time(struct target *target, const struct event *event);
void target_add_failure(struct targets *targets, struct target *target, const struct event *event,
			const char *call);

void target_sums_add(struct target_sums *to, const struct target_sums *sums);

/* Moves sums and failures to where `same_as` says. */
void targets_merge(struct targets *targets, bool has_every_close);

/* fclose() has a write inside it, which is charged by itself. */
static inline uint64_t call_time(const struct event *event)
{
	return event->span ? span_call_time(event->span, event->time) : 0;
}

static inline struct descriptors *descriptors_of(const struct event *event)
{
	return event->process->slots[PROCESS_DESCRIPTORS];
}

static inline struct description *description_of_field(struct targets *targets,
						       const struct event *event, enum field field)
{
	return target_description(targets, event, event_number(event, field));
}

static inline bool event_has_errno(const struct event *event)
{
	return event_number(event, FIELD_ERRNO) != 0;
}

/* It stands for the end of a call that never returned. */
static inline bool event_is_unfinished(const struct event *event)
{
	return !event->item->stream;
}

/* From open-calls.c. */
bool open_closes_on_exec(const struct event *event);
void open_handle_call(struct targets *targets, const struct event *event, struct target *target);
struct target *open_target(struct targets *targets, const struct event *event);
struct target *open_anonymous_target(struct targets *targets, const struct event *event);
void open_handle_pair(struct targets *targets, const struct event *event);

#endif
