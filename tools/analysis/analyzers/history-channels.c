/* Finds who was at the other end of a pipe, a connection or a semaphore. */
#include <sys/param.h>

#include "tools/analysis/analyzers/history-calls.h"

#define MAX_GENERATIONS 16

/* A pipe, the port of a server, or the address of a semaphore. */
struct channel {
	struct history *writer; /* the latest */
	int64_t time;
	int64_t other_time; /* of the latest write by any other thread */
};

/* Pipes have even keys, and ports odd ones. It is 0 for anything that may be on another host. */
static uint64_t port_key(const char *address, bool is_local)
{
	const char *port = address ? strrchr(address, ':') : NULL;

	if (!address)
		return 0;
	/* The two sides may spell a path differently. */
	if (!port || *address == '/' || *address == '@')
		return dictionary_hash(basename(address), strlen(basename(address))) | 1;
	if (!is_local && strncmp(address, "127.", strlen("127.")) != 0 &&
	    strncmp(address, "[::1]", strlen("[::1]")) != 0)
		return 0;
	return strtoul(port + 1, NULL, 10) * 2 + 1;
}

uint64_t channel_key(const struct description *description, bool is_write)
{
	if (!is_socket(description))
		return description->pipe_number * 2;
	if (description->role != (is_write ? ROLE_SERVER : ROLE_CLIENT))
		return 0;
	return port_key(is_write ? description->target->id.local : description->target->id.name,
			is_write);
}

void channel_note_write(struct histories *histories, struct history *history, uint64_t key,
			int64_t time)
{
	struct channel *channel;

	if (!key)
		return;
	if (!histories->channels.extra_words)
		histories->channels = MAP_OF(struct channel);
	channel = map_get(&histories->channels, key);
	*channel = (struct channel){ history, time,
				     channel->writer == history ? channel->other_time :
								  channel->time };
}

struct history *channel_only_writer(const struct histories *histories, uint64_t key, int64_t since)
{
	const struct channel *channel = key ? map_find(&histories->channels, key) : NULL;

	return channel && channel->time >= since && channel->other_time < since ? channel->writer :
										  NULL;
}

struct history *channel_poster(const struct histories *histories, const struct history *waiter,
			       const struct lock *semaphore, int64_t since)
{
	const struct channel *channel = map_find(&histories->channels, ~semaphore->address);
	const struct process_history *own = waiter->process;
	const struct process_history *other = channel ? channel->writer->process : NULL;

	if (!other || channel->time < since)
		return NULL;
	return other == own || other->parent == own || own->parent == other ||
			       (own->parent && own->parent == other->parent) ?
		       channel->writer :
		       NULL;
}

struct history *channel_job(const struct history *reader, struct history *writer)
{
	struct process_history *job = writer ? writer->process : NULL;

	for (int i = 0; job && job->parent != reader->process; i++)
		job = i < MAX_GENERATIONS ? job->parent : NULL;
	return job && job->main.thread ? &job->main : writer;
}

void history_add_reply_wait(struct histories *histories, struct history *history,
			    struct segment wait)
{
	struct track *track = &history->tracks[TRACK_REPLIES];
	struct segment *last = track_last(track);

	if (last && (wait.end < last->end || (wait.end == last->end && wait.begin >= last->begin)))
		return;
	while ((last = track_last(track)) && last->begin >= wait.begin)
		track->count--;
	if (last && last->end > wait.begin)
		last->end = wait.begin;
	track_add(histories, track, wait);
}

void history_handle_reply(void *state, const struct reply *reply)
{
	struct histories *histories = state;
	struct history *client = history_of(histories, reply->thread);
	struct activity activity = { DOING_REPLY, .target = reply->peer->id.name,
				     .stack = reply->stack };
	struct answered_request request = {
		client,
		activity_of(histories, activity),
		channel_only_writer(histories, port_key(activity.target, false), reply->since),
		reply->since,
		MAX(reply->since, MIN(client->quiet_until, reply->end)),
		reply->end,
		reply,
	};

	history_add_reply_wait(
		histories, client,
		(struct segment){ request.begin, request.end, request.activity, request.server });
	if (histories->on_reply)
		histories->on_reply(histories->context, &request);
}
