#include "tools/analysis/analyzers/replies.h"

#include "tools/filter/match.h"

struct request {
	const struct process *process;
	int64_t since;
	int64_t close_time; /* by its process, or 0; another may still get the reply */
	uint64_t gaps; /* its process's, then */
	bool is_selected;
	struct thread *thread;
	const struct stack *stack;
	int64_t last_send;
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

/* The wait for a send that came before the range may reach into it. */
static bool is_selected(const struct analysis *analysis, const struct event *event)
{
	struct selection *selection = analysis->selection;
	const struct span_state *span = event->span;

	if (event->time >= analysis->begin)
		return event->is_counted;
	return selection_class_of(selection, event->item)->is_wanted &&
	       filter_matches(
		       &selection->filter, event->item,
		       span ? &(struct filter_span){ span->fields,
						     (int64_t)span_elapsed(span, event->time) } :
			      NULL);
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
	descriptors_of(event)->has_sent_requests = true;
	request = map_get(&socket->requests, KEY(peer));
	if (!is_reliable(request))
		*request = (struct request){ event->process,
					     event->span ? event->span->begin : event->time,
					     .gaps = gaps_of(event->process),
					     .is_selected = is_selected(targets->analysis, event),
					     .thread = event->thread,
					     .stack = event_stack(event) };
	request->last_send = event->time;
}

static void tell_listener(const struct targets *targets, const struct request *request, int64_t end,
			  bool is_answered)
{
	if (targets->on_reply)
		targets->on_reply(targets->context,
				  &(struct reply){ request->thread,
						   (struct target *)map_key(request),
						   request->stack, request->since, end, is_answered,
						   request->is_selected });
}

static void add_reply(struct targets *targets, struct description *socket, struct request *request,
		      const struct event *event)
{
	struct target *peer = (struct target *)map_key(request);

	if (is_reliable(request))
		tell_listener(targets, request, event->time, true);
	if (event->is_counted && is_reliable(request)) {
		uint64_t ns = waited_until(request, event->time);

		peer->sums.replies++;
		peer->sums.reply_ns += ns;
		if (ns > peer->longest_reply_ns)
			peer->longest_reply_ns = ns;
	}
	map_remove(&socket->requests, request);
}

/* The program did not ask who sent it. If several peers were asked, it could be any of them. */
static void add_reply_without_sender(struct targets *targets, struct description *socket,
				     const struct event *event)
{
	if (socket->requests.count == 1)
		return add_reply(targets, socket, map_next(&socket->requests, NULL), event);
	targets->unmatched_requests += event->is_counted ? socket->requests.count : 0;
	map_free(&socket->requests);
}

void replies_note_transfer(struct targets *targets, struct description *socket, struct target *peer,
			   const struct event *event, bool is_send)
{
	struct request *request;

	if (socket->role != ROLE_CLIENT)
		return;
	if (is_send && peer->id.name)
		add_request(targets, socket, peer, event);
	else if (!is_send && !peer->id.name)
		add_reply_without_sender(targets, socket, event);
	else if (!is_send && (request = map_find(&socket->requests, KEY(peer))))
		add_reply(targets, socket, request, event);
}

/* Socket pairs and local datagrams, as for syslog, often carry messages in one direction only. */
static bool expects_replies(const struct description *socket, const struct target *peer)
{
	return socket->is_read ||
	       (strcmp(peer->id.name, "(socketpair)") != 0 &&
		(socket->kind != DATAGRAM_SOCKET || strcmp(peer->id.protocol ?: "", "unix") != 0));
}

/* `time` is INT64_MAX if each waits as long as its process lasts. */
static void count_unanswered(struct targets *targets, struct description *socket, int64_t time)
{
	const struct analysis *analysis = targets->analysis;
	const struct request *request;

	MAP_FOR_EACH(request, &socket->requests) {
		struct target *peer = (struct target *)map_key(request);
		bool is_open = !request->close_time && time == INT64_MAX;
		int64_t end = is_open ? request->process->end_time : request->close_time ?: time;

		if (end < analysis->begin || !is_reliable(request) ||
		    !expects_replies(socket, peer))
			continue;
		/* One who keeps sending, as to a collector of logs, does not wait for an answer. */
		if ((socket->kind == STREAM_SOCKET || socket->is_read) &&
		    request->last_send - request->since < end - request->last_send)
			tell_listener(targets, request, end, false);
		if (!request->is_selected)
			continue;
		peer->sums.unanswered++;
		peer->sums.unanswered_ns += waited_until(request, end);
		targets->cut_requests +=
			is_open && (end == analysis->end ||
				    (analysis->is_cut_at_end && !request->process->end));
	}
	map_free(&socket->requests);
}

void replies_note_end(struct targets *targets, struct description *socket,
		      const struct event *event)
{
	count_unanswered(targets, socket, event->time);
}

static void keep_if_client(void *user, struct description *socket)
{
	if (!socket->requests.extra_words)
		return;
	socket->references++;
	buffer_add(user, &socket, sizeof(void *));
}

static void note_close(struct targets *targets, struct description *socket,
		       const struct event *event)
{
	struct description **client = map_find(&targets->clients, KEY(socket));
	/* This module has two references, and the call may have one. */
	size_t own = 2 + (event->span && event->span->slots[SPAN_DESCRIPTION] == socket);
	struct request *request;

	if (client && socket->references <= own) {
		count_unanswered(targets, socket, event->time);
		map_remove(&targets->clients, client);
		socket->references--;
	} else if (!socket->is_duplicated) {
		MAP_FOR_EACH(request, &socket->requests) {
			if (request->process->pid == event->process->pid)
				request->close_time = event->time;
		}
	}
	description_unref(socket);
}

/* Tables share their nodes, so only the count after the close shows who else has a socket. */
void replies_close(struct targets *targets, const struct event *event, uint32_t first,
		   uint32_t last)
{
	struct descriptors *table = descriptors_of(event);
	struct buffer closed = { 0 };

	if (table->has_sent_requests)
		fd_table_visit(&table->open, first, last, keep_if_client, &closed);
	fd_table_close(&table->open, first, last, false);
	for (size_t i = 0; i < closed.size / sizeof(void *); i++)
		note_close(targets, ((struct description **)closed.data)[i], event);
	free(closed.data);
}

void replies_finish(struct targets *targets)
{
	struct description **client;

	MAP_FOR_EACH(client, &targets->clients) {
		count_unanswered(targets, *client, INT64_MAX);
		description_unref(*client);
	}
	map_free(&targets->clients);
}
