/* What the files that follow libc calls for a history share. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_HISTORY_CALLS_H
#define LTTCTF_ANALYSIS_ANALYZERS_HISTORY_CALLS_H

#include "tools/analysis/analyzers/history.h"

enum {
	CALL_OTHER,
	CALL_EXEC,
	CALL_LOCK,
	CALL_POST,
	CALL_FUTEX,
	CALL_QUEUE,
	CALL_JOIN,
	CALL_WAIT,
	CALL_SHELL,
	CALL_SPAWN,
	CALL_POLL,
	CALL_EPOLL,
	CALL_SLEEP,
	CALL_AWAIT_SIGNAL,
	CALL_ACCEPT,
	CALL_LISTEN,
	CALL_CONNECT,
	CALL_LOOK_UP,
	CALL_READ,
	CALL_WRITE,
	CALL_COPY,
	CALL_CLOSE,
	CALL_FILE_LOCK,
	CALL_CONTROL,
	CALL_USE,
};

static inline bool is_socket(const struct description *description)
{
	return description && description->target->id.protocol;
}

/* From history-describe.c. */

/* A client on a Unix socket has no address, so it goes by the server's. */
const char *call_target_name(const struct target *target);

struct activity call_describe(struct histories *histories, struct history *history,
			      const struct event *event, int operation);

/* Such a wait is part of the work if the thread is in the middle of some. */
void call_idle_unless_busy(const struct history *history, struct activity *activity);

/* From history-futex.c. */

void futex_describe(struct histories *histories, struct history *history, const struct event *event,
		    struct activity *activity);
void futex_end(struct histories *histories, struct history *history, const struct event *event,
	       struct segment *call);

/* From history-channels.c. */

uint64_t channel_key(const struct description *description, bool is_write);

void channel_note_write(struct histories *histories, struct history *history, uint64_t key,
			int64_t time);

struct history *channel_only_writer(const struct histories *histories, uint64_t key, int64_t since);

/* The processes of one family may share a semaphore, which then has one address in them all. */
struct history *channel_poster(const struct histories *histories, const struct history *waiter,
			       const struct lock *semaphore, int64_t since);

/* Whichever descendant wrote to the pipe, the reader waited for the child that began the job. */
struct history *channel_job(const struct history *reader, struct history *writer);

/* A client that takes in a long reply waits for its peer, though it has sent no new request. */
void history_add_reply_wait(struct histories *histories, struct history *history,
			    struct segment wait);

#endif
