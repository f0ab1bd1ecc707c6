/* The daemon's state of a session. Only the collector and control/retention.c change it. */
#ifndef LTTCTF_SESSIOND_SESSION_SESSION_H
#define LTTCTF_SESSIOND_SESSION_SESSION_H

#include "tools/protocol/session-options.h"
#include "tools/sessiond/session/shell-command.h"
#include "tools/sessiond/session/unmatched-rules.h"
#include "tools/sessiond/session/untraced-execs.h"
#include "tools/sessiond/store/saved-state.h"
#include "tools/sessiond/store/store.h"

#define MAX_ENDED_LISTED 32

/* See parts.h. */
enum part_kind { PART_CHUNK, PART_SNAPSHOT };

static inline const char *part_kind_name(enum part_kind kind)
{
	return kind == PART_SNAPSHOT ? "snapshot" : "chunk";
}

static inline const char *snapshot_cause_name(enum snapshot_cause cause)
{
	static const char *const names[] = {
		[SNAPSHOT_OF_PROGRAM] = "program",
		[SNAPSHOT_OF_TRIGGER] = "trigger",
		[SNAPSHOT_OF_CRASH] = "crash",
		[SNAPSHOT_OF_SHUTDOWN] = "shutdown",
	};

	return names[cause];
}

struct flight {
	enum snapshot_cause requested; /* why a snapshot is wanted that has not yet begun */
	uint64_t last_ns; /* when the latest automatic snapshot was taken */
	uint64_t cooldown_end_ns; /* triggers are ignored until then */
	uint64_t delay_end_ns; /* a trigger's snapshot waits until then */
	uint64_t next_span_check_ns; /* see overdue-spans.h */
	uint64_t hits_ignored;
	bool has_newly_ended;
	bool reports_crashes;
	uint64_t crash_count;
	struct pairs crashes; /* the first few */
	int32_t last_crashed_pid;
	uint64_t last_crash_ns;
	struct buffer causes; /* of the snapshot that is wanted, as facts */
	char *failure; /* why an automatic snapshot last failed, or NULL */
};

/* One row of `lttctf status`. */
struct process_status {
	int32_t pid;
	char program[LTTCTF_NAME_SIZE];
	bool has_ended;
	uint64_t events;
	uint64_t lost;
	uint64_t events_per_second;
	unsigned int buffers;
	unsigned int buffer_percent; /* of its fullest ring */
};

struct session {
	struct session_options options;
	struct session_state *state; /* in the saved state */
	struct process_count *process_count; /* likewise */
	struct lttctf_session_settings settings;
	enum session_kind kind;
	enum part_kind part_kind; /* stays the same when a recovery turns --flight off */
	unsigned int index; /* in the table, the saved state and the control file */
	const struct session *watched; /* for a watch session: the one whose rules it uses */
	_Atomic uint32_t rule_changes; /* of that one, since the watch began */
	bool was_resumed;
	bool totals_were_reset; /* a recovery started its totals from 0 */
	bool has_earlier_trace; /* that recovery goes on from events that were stored elsewhere */
	bool should_end; /* it must end, though no client waits for that */
	bool is_closed; /* its traces are finished */
	char *hold_cause; /* why it cannot be resumed yet, or NULL; its rings are left alone */
	char hostname[HOST_NAME_MAX + 1];

	struct store store;
	struct pipe_sender sender;
	struct shell_command pipe_command;
	struct shell_command rotate_command;
	bool pipe_has_failed;
	uint64_t drained_until; /* by its clock: this tick has left no earlier event in a ring */
	uint64_t wait_began_ns; /* when a stop began to wait for the pipe, or 0 */
	uint64_t chunk_began_ns;
	int chunk_error; /* why the last rotation left traces outside a chunk, or 0 */
	uint64_t parts_pruned; /* the value of parts_handled when --keep was last applied */
	struct flight flight;

	struct pairs history; /* see history.h */
	struct summary summary;
	struct unmatched_rules unmatched;
	struct untraced_execs untraced_execs;
	struct process_status ended[MAX_ENDED_LISTED];
	uint64_t ended_count;
};

struct session_table {
	struct session *slots[LTTCTF_MAX_SESSIONS];
};

/* The body may remove the session from the table and free it. */
#define FOR_EACH_SESSION(name, table)                                  \
	for (struct session *const *name##_at = (table)->slots, *name; \
	     ((name) = session_table_next(table, &name##_at));)

static inline struct session *session_table_next(const struct session_table *table,
						 struct session *const **at)
{
	struct session *session = NULL;

	while (!session && *at < table->slots + LTTCTF_MAX_SESSIONS)
		session = *(*at)++;
	return session;
}

/* Returns NULL if no session has this id. */
static inline struct session *session_table_find(const struct session_table *table, uint64_t id)
{
	FOR_EACH_SESSION(session, table) {
		if (session->settings.id == id)
			return session;
	}
	return NULL;
}

static inline unsigned int session_table_count(const struct session_table *table)
{
	unsigned int count = 0;

	FOR_EACH_SESSION(session, table)
		count++;
	return count;
}

/* Returns LTTCTF_MAX_SESSIONS if the table is full. */
static inline unsigned int session_table_free_index(const struct session_table *table)
{
	unsigned int index = 0;

	while (index < LTTCTF_MAX_SESSIONS && table->slots[index])
		index++;
	return index;
}

/* Reads the settings, but opens nothing. On failure returns NULL and an `error` to free. */
struct session *session_create(const struct pairs *settings, enum session_kind kind, char **error);

/* Gives it a slot of the saved state. It resets the slot if `is_new`, or else resumes from it. */
void session_attach_state(struct session *session, struct saved_state *saved, unsigned int index,
			  bool is_new);

/* Opens its directory or starts its pipe. Returns NULL, or a message for the caller to free. */
char *session_open_store(struct session *session);
void session_open_sender(struct session *session, int fd);

void session_free(struct session *session);

void session_begin_chunk(struct session *session);
void session_add_ended_process(struct session *session, struct process_status status);

/* The request is saved too, so that the next daemon takes the snapshot if this one is killed. */
void session_request_snapshot(struct session *session, enum snapshot_cause cause);

/* An id has check bits, which tell the id of an ended session from a stray write. */
bool is_session_id(uint64_t id);

static inline bool session_is_open(const struct session *session)
{
	return !session->is_closed && !session->hold_cause;
}

static inline bool session_is_recording(const struct session *session)
{
	return session->kind == SESSION_RECORDING || session->kind == SESSION_TEMPORARY;
}

/* A command shows its events as they come, and nothing is stored. */
static inline bool session_is_live(const struct session *session)
{
	return session->kind == SESSION_WATCH || session->options.viewer;
}

/* It has seen each process of the runtime directory from its start. */
static inline bool session_has_seen_all(const struct session *session)
{
	return session->kind == SESSION_RECORDING && !session->was_resumed;
}

/* A flight recorder stores only snapshots, but in `lttctf record` also each process that ends. */
static inline bool session_is_snapshot_only(const struct session *session)
{
	return session->options.flight && !session_is_recording(session);
}

/* A recording in one piece has every event that its processes made a stack for. */
static inline bool session_stores_all_stacks(const struct session *session)
{
	return session_has_seen_all(session) && !session->options.flight &&
	       !session_options_has_chunks(&session->options);
}

/* Finding untraced programs works only if we see each child that is traced. */
static inline bool session_follows_execs(const struct session *session)
{
	const struct track_list *list = &session->options.tracking;

	/* The entries of -p are all alike. */
	return session_is_recording(session) && !session->was_resumed &&
	       (!list->count || list->items[list->count - 1].has_descendants);
}

#endif
