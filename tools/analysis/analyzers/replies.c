#include "tools/analysis/analyzers/replies.h"

struct request {
	const struct process *process;
	int64_t since;
	uint64_t gaps; /* its process's, then */
	bool is_counted;
};

static uint64_t gaps_of(const struct process *process)
{
	return ((const struct descriptors *)process->slots[PROCESS_DESCRIPTORS])->gaps;
}

/* If events were lost since the send, its reply may be among them. */
static bool is_reliable(const struct request *request)
{
	return request->process && request->gaps == gaps_of(request->process);
}

static uint64_t waited_until(const struct request *request, int64_t time)
{
	return time > request->since ? (uint64_t)time - (uint64_t)request->since : 0;
}

static void add_request(struct targets *targets, struct description *socket, struct target *peer,
			const struct event *event)
{
	struct request *request;

	if (!socket->requests.extra_words) {
		socket->requests = MAP_OF(struct request);
		*(struct description **)map_get(&targets->clients, KEY(socket)) = socket;
		socket->references++;
	}
	request = map_get(&socket->requests, KEY(peer));
	if (!is_reliable(request))
		*request = (struct request){ event->process,
					     event->span ? event->span->begin : event->time,
					     gaps_of(event->process), event->is_counted };
}

static void add_reply(struct description *socket, struct target *peer, const struct event *event)
{
	struct request *request = map_find(&socket->requests, KEY(peer));

	if (!request)
		return;
	if (event->is_counted && is_reliable(request)) {
		uint64_t ns = waited_until(request, event->time);

		peer->sums.replies++;
		peer->sums.reply_ns += ns;
		if (ns > peer->longest_reply_ns)
			peer->longest_reply_ns = ns;
	}
	map_remove(&socket->requests, request);
}

void replies_note_transfer(struct targets *targets, struct description *socket, struct target *peer,
			   const struct event *event, bool is_send)
{
	if (socket->role != ROLE_CLIENT || !peer->id.name)
		return;
	if (is_send)
		add_request(targets, socket, peer, event);
	else
		add_reply(socket, peer, event);
}

static void count_unanswered(struct description *socket)
{
	const struct request *request;

	MAP_FOR_EACH(request, &socket->requests) {
		struct target *peer = (struct target *)map_key(request);
		int64_t end = socket->close_time >= request->since ? socket->close_time :
								     request->process->last_time;

		if (!request->is_counted || !is_reliable(request))
			continue;
		peer->sums.unanswered++;
		peer->sums.unanswered_ns += waited_until(request, end);
	}
	description_unref(socket);
}

/* A copy of the descriptor may still get the reply, if anyone but us and the caller has one. */
void replies_note_close(struct targets *targets, struct description *socket,
			const struct event *event)
{
	struct description **client = map_find(&targets->clients, KEY(socket));

	socket->close_time = event->time;
	if (!client || socket->references > 2)
		return;
	map_remove(&targets->clients, client);
	count_unanswered(socket);
}

void replies_finish(struct targets *targets)
{
	struct description **client;

	MAP_FOR_EACH(client, &targets->clients)
		count_unanswered(*client);
	map_free(&targets->clients);
}
