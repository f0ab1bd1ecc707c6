/* A session as the daemon has it. Only the collector changes it, but for what shipping.h does. */
#ifndef LTTCTF_SESSIOND_SESSION_SESSION_H
#define LTTCTF_SESSIOND_SESSION_SESSION_H

#include "tools/protocol/session-options.h"
#include "tools/sessiond/session/shell-command.h"
#include "tools/sessiond/session/unmatched-rules.h"
#include "tools/sessiond/session/untraced-execs.h"
#include "tools/sessiond/store/saved-state.h"
#include "tools/sessiond/store/store.h"

#define DEPARTURES_KEPT 32

/* Of the finished parts of its output (parts.h). */
enum part_kind { PART_CHUNK, PART_SNAPSHOT };

static inline const char *part_kind_name(enum part_kind kind)
{
	return kind == PART_SNAPSHOT ? "snapshot" : "chunk";
}

struct flight {
	enum snapshot_cause wanted_for; /* of a snapshot that has yet to be begun */
	uint64_t last_ns; /* of the latest that no command asked for */
	uint64_t resting_until_ns; /* triggers are passed over until then */
	uint64_t hits_passed_over;
	bool has_new_ending;
	bool heeds_crashes;
	uint64_t crash_count;
	struct pairs crashes; /* the first few */
	char *failure; /* of the latest snapshot that no command asked for, and that failed */
};

/* One row of `lttctf status`. */
struct writer_status {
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
	struct session_state *state; /* in the ledger */
	struct lttctf_session_settings settings;
	enum session_kind kind;
	enum part_kind part_kind; /* stays when a recovery makes a flight recorder plain */
	unsigned int index; /* in the table, the ledger and the control file */
	const struct session *leader; /* whose rules a watcher follows, if any */
	bool was_resumed;
	bool totals_were_reset; /* when it was resumed */
	bool is_unwanted; /* it is to end, though no command waits for that */
	bool is_closed; /* its traces are finished */
	char hostname[HOST_NAME_MAX + 1];

	struct store store;
	struct link link;
	struct command pipe;
	struct command hook;
	bool pipe_has_failed;
	uint64_t awaited_since_ns; /* when a stop began to wait for the link; or 0 */
	uint64_t chunk_began_ns;
	uint64_t parts_pruned; /* how many were finished when the oldest were last removed */
	struct flight flight;

	struct tally tally;
	struct audit audit;
	struct escapes escapes;
	struct writer_status departed[DEPARTURES_KEPT];
	uint64_t departures;
};

struct session_table {
	struct session *sessions[LTTCTF_MAX_SESSIONS];
};

/* The body may remove the session from the table and free it. */
#define FOR_EACH_SESSION(name, table)                                     \
	for (struct session *const *name##_at = (table)->sessions, *name; \
	     ((name) = session_table_next(table, &name##_at));)

static inline struct session *session_table_next(const struct session_table *table,
						 struct session *const **at)
{
	struct session *session = NULL;

	while (!session && *at < table->sessions + LTTCTF_MAX_SESSIONS)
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

/* LTTCTF_MAX_SESSIONS if the table is full. */
static inline unsigned int session_table_free_index(const struct session_table *table)
{
	unsigned int index = 0;

	while (index < LTTCTF_MAX_SESSIONS && table->sessions[index])
		index++;
	return index;
}

/* Reads the settings, and opens nothing yet. Returns NULL and sets `error`, for the caller to free.
 */
struct session *session_create(const struct pairs *settings, enum session_kind kind, char **error);

/* Gives it a place in the ledger. With `is_new` that starts afresh; else the session goes on from
 * it. */
void session_place(struct session *session, struct ledger *ledger, unsigned int index, bool is_new);

/* Opens its directory or starts its pipe. Returns NULL, or a message for the caller to free. */
char *session_open_store(struct session *session);
void session_open_link(struct session *session, int fd, uint64_t comfortable_bytes);

void session_free(struct session *session);

void session_begin_chunk(struct session *session);
void session_note_departure(struct session *session, struct writer_status status);

/* Asks for a snapshot, which a daemon that takes over would owe too. */
void flight_want(struct session *session, enum snapshot_cause cause);

/* Ids carry a check, which tells that of a session that is over from a stray write. */
bool is_session_id(uint64_t id);

static inline bool session_is_open(const struct session *session)
{
	return !session->is_closed;
}

static inline bool session_is_recording(const struct session *session)
{
	return session->kind == SESSION_RECORDING;
}

/* A flight recorder of `lttctf record` stores each process as that ends; others wait to be asked.
 */
static inline bool session_keeps_events(const struct session *session)
{
	return session->options.flight && !session_is_recording(session);
}

/* That takes having seen every image from the start. */
static inline bool session_follows_execs(const struct session *session)
{
	return session_is_recording(session) && !session->was_resumed;
}

#endif
