#include "tools/sessiond/control/clients.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/protocol/protocol.h"
#include "tools/sessiond/control/lifecycle.h"
#include "tools/sessiond/control/requests.h"

#define READ_SIZE (64 << 10)

static void remove_client(struct clients *clients, size_t index)
{
	struct client *client = &clients->items[index];

	send_queue_close(&client->queue);
	free(client->input.data);
	memmove(client, client + 1, (--clients->count - index) * sizeof(*client));
}

void clients_add(struct clients *clients, int socket, bool is_visitor)
{
	if (!peer_is_own_user(socket)) {
		close(socket);
		return;
	}
	/* Commands finish quickly, so the oldest client that has no session has hung. */
	for (size_t i = 0; clients->count == MAX_CLIENTS; i++) {
		if (!(clients->items[i].watch_id || clients->items[i].owned_id) ||
		    i == MAX_CLIENTS - 1)
			remove_client(clients, i);
	}
	fcntl(socket, F_SETFL, O_NONBLOCK);
	clients->items[clients->count++] =
		(struct client){ .queue.fd = socket, .is_visitor = is_visitor };
}

void clients_fill_poll(const struct clients *clients, struct pollfd *sources)
{
	for (size_t i = 0; i < clients->count; i++) {
		const struct send_queue *queue = &clients->items[i].queue;

		sources[i] =
			(struct pollfd){ queue->fd, .events = queue->first ? POLLOUT : POLLIN };
	}
}

static bool answer(struct client *client, struct daemon *daemon, const char *bytes, size_t size)
{
	struct exchange exchange = { daemon, .client = client->queue.fd, client->is_visitor,
				     client->owned_id };
	bool is_valid = !client->watch_id && pairs_decode(&exchange.request, bytes, size);
	struct buffer reply = { 0 };

	if (is_valid)
		collector_run(daemon->collector, request_answer, &exchange);
	client->owned_id = exchange.owned_id;
	if (exchange.watch_id) {
		client->watch_id = exchange.watch_id;
	} else if (is_valid) {
		message_encode(&exchange.reply, &reply);
		send_queue_add(&client->queue, reply, 0);
	}
	pairs_free(&exchange.request);
	pairs_free(&exchange.reply);
	return is_valid;
}

/* A client waits for each reply, so any bytes beyond one request are invalid. */
static bool read_request(struct client *client, struct daemon *daemon)
{
	struct buffer *input = &client->input;
	long got = read(client->queue.fd, buffer_reserve(input, READ_SIZE), READ_SIZE);
	uint32_t size;

	if (got <= 0)
		return got < 0 && (errno == EAGAIN || errno == EINTR);
	input->size += got;
	if (input->size < sizeof(size))
		return true;
	memcpy(&size, input->data, sizeof(size));
	if (size > MAX_REQUEST_SIZE || input->size > sizeof(size) + size)
		return false;
	if (input->size < sizeof(size) + size)
		return true;
	input->size = 0;
	return answer(client, daemon, input->data + sizeof(size), size);
}

static void end_watch(void *context)
{
	const struct exchange *exchange = context;
	struct session *session =
		session_table_find(&exchange->daemon->collector->sessions, exchange->watch_id);

	if (session) {
		lifecycle_abort_pipe(session);
		session->should_end = true;
	}
}

static bool is_owned(const struct clients *clients, const struct session *session)
{
	for (size_t i = 0; i < clients->count; i++) {
		if (clients->items[i].owned_id == session->settings.id)
			return true;
	}
	return false;
}

static void end_soon(void *session)
{
	((struct session *)session)->should_end = true;
}

/* A private daemon that has no client left ends with all its sessions instead. */
static void end_recordings_without_owner(const struct clients *clients, struct daemon *daemon)
{
	FOR_EACH_SESSION(session, &daemon->collector->sessions) {
		bool needs_owner = session->kind == SESSION_TEMPORARY ||
				   (session->kind == SESSION_RECORDING && !session->hold_cause &&
				    (daemon->is_private ? clients->count : daemon->is_on_demand));

		if (needs_owner && !is_owned(clients, session))
			collector_run(daemon->collector, end_soon, session);
	}
}

/* The hang-up tells its owner that another command has destroyed the session. */
static bool has_lost_session(const struct client *client, const struct daemon *daemon)
{
	return client->owned_id && !daemon->is_private &&
	       !session_table_find(&daemon->collector->sessions, client->owned_id);
}

void clients_serve(struct clients *clients, struct daemon *daemon, const struct pollfd *sources)
{
	size_t count_before = clients->count;

	for (size_t i = clients->count; i-- > 0;) {
		struct client *client = &clients->items[i];
		/* A command that has given up waiting must not take effect later. */
		bool stays = !(sources[i].revents & POLLHUP) &&
			     (!sources[i].revents || client->queue.first ||
			      read_request(client, daemon));

		send_queue_flush(&client->queue);
		if (stays && !client->queue.error && !has_lost_session(client, daemon))
			continue;
		if (client->watch_id)
			collector_run(daemon->collector, end_watch,
				      &(struct exchange){ daemon, .watch_id = client->watch_id });
		/* Whoever reads that command's standard error must not wait for its visitors. */
		if (daemon->is_private && !client->is_visitor && clients->count > 1)
			dup2(STDOUT_FILENO, STDERR_FILENO);
		remove_client(clients, i);
	}
	if (clients->count < count_before)
		end_recordings_without_owner(clients, daemon);
}

void clients_close(struct clients *clients)
{
	while (clients->count)
		remove_client(clients, 0);
}
