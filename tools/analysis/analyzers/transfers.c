#include "tools/analysis/analyzers/transfers.h"

#include <errno.h>
#include <sys/socket.h>

#include "tools/analysis/analyzers/rare-field.h"
#include "tools/analysis/analyzers/replies.h"
#include "tools/analysis/analyzers/socket-calls.h"

static uint64_t bytes_moved(const struct event *event)
{
	int64_t result = event_number(event, FIELD_RESULT);

	if (result < 0 || event_is_unfinished(event))
		return 0;
	if (event->label->call[0] == 'e') /* eventfd_read and eventfd_write */
		return sizeof(uint64_t);
	return event_value(event, FIELD_BYTES) ? event_number(event, FIELD_BYTES) : result;
}

static int64_t socket_flags(const struct event *event)
{
	int64_t flags = event_number(event, FIELD_FLAGS);

	return flags && strcmp(event->class->group, "@net") == 0 ? flags : 0;
}

/* Notes who spoke first, since that decides how the peer is named. */
static struct target *peer_of(struct targets *targets, struct description *description,
			      const struct event *event, bool is_write)
{
	const char *address = event_text(event, FIELD_ADDRESS);
	bool is_socket = description->kind >= STREAM_SOCKET;

	if (is_socket && description->role == ROLE_UNDECIDED && (is_write || bytes_moved(event)))
		description->role = is_write ? ROLE_CLIENT : ROLE_SERVER;
	if (!address || !*address)
		return description->target;
	if (is_write && socket_flags(event) & MSG_FASTOPEN && description->kind == STREAM_SOCKET)
		socket_connect(targets, description, event);
	if (description->target->id.name && description->kind == STREAM_SOCKET)
		return description->target;
	return socket_peer_target(targets, description, address);
}

static void add_bytes(struct targets *targets, struct description *description, struct target *peer,
		      const struct event *event, bool is_write, uint64_t bytes)
{
	if (event->is_counted)
		*(is_write ? &peer->sums.written_bytes : &peer->sums.read_bytes) += bytes;
	description->is_read |= !is_write;
	if (event_has_errno(event) || event_is_unfinished(event))
		return;
	if (bytes_moved(event) || description->kind == DATAGRAM_SOCKET) {
		description->is_connecting = false;
		socket_confirm(targets, description);
		replies_note_transfer(targets, description, peer, event, is_write);
	} else if (!is_write && description->requests.count &&
		   rare_number(event, "count", rare_number(event, "len", 1))) {
		replies_note_end(targets, description, event);
	}
}

static void add_time(struct target *target, const struct event *event, bool is_write)
{
	if (event->is_counted)
		*(is_write ? &target->sums.write_ns : &target->sums.read_ns) += call_time(event);
}

void transfer_handle_call(struct targets *targets, const struct event *event,
			  struct description *description, bool is_write)
{
	struct target *peer = peer_of(targets, description, event, is_write);
	int64_t flags = is_write ? 0 : socket_flags(event);
	uint64_t bytes = bytes_moved(event);
	uint64_t in_messages =
		description->message_bytes < bytes ? description->message_bytes : bytes;

	target_add_call(targets, peer, event);
	socket_check_connection(targets, description, event);
	add_time(peer, event, is_write);
	description->message_bytes -= in_messages;
	/* The result is then the datagram's whole length, of which the rest is dropped. */
	if (flags & MSG_TRUNC && bytes > (uint64_t)rare_number(event, "len", -1))
		bytes = rare_number(event, "len", -1);
	/* The error queue gives back what the program itself has sent. */
	if (!(flags & MSG_ERRQUEUE) && (!in_messages || bytes > in_messages))
		add_bytes(targets, description, peer, event, is_write,
			  flags & MSG_PEEK ? 0 : bytes - in_messages);
}

void transfer_handle_message(struct targets *targets, const struct event *event, bool is_write)
{
	struct description *socket = description_of_field(targets, event, FIELD_FD);

	if (event->is_counted || event->time < targets->analysis->begin)
		socket->message_bytes += bytes_moved(event);
	add_bytes(targets, socket, peer_of(targets, socket, event, is_write), event, is_write,
		  bytes_moved(event));
}

static bool is_fault_of_output(const struct event *event, const struct target *from,
			       const struct target *to)
{
	int error = event_failure(event);

	return error == EPIPE || error == ENOSPC || error == EDQUOT || error == EFBIG ||
	       (to->id.protocol && !from->id.protocol);
}

void transfer_handle_copy(struct targets *targets, const struct event *event,
			  struct description *from, struct description *to)
{
	struct target *input = peer_of(targets, from, event, false);
	struct target *output = peer_of(targets, to, event, true);
	bool blames_output = is_fault_of_output(event, input, output);
	struct target *other = blames_output ? input : output;

	if (target_add_call(targets, blames_output ? output : input, event)) {
		target_add_time(other, event);
		if (!input->id.protocol == !output->id.protocol) {
			other->sums.repeated_calls++;
			other->sums.unfinished -= event_is_unfinished(event);
			other->sums.repeated_ns += call_time(event);
		}
	}
	add_time(input, event, false);
	add_time(output, event, true);
	/* tee() leaves the bytes to be read. */
	if (!event_class_is_one_of(event->class, "tee"))
		add_bytes(targets, from, input, event, false, bytes_moved(event));
	add_bytes(targets, to, output, event, true, bytes_moved(event));
}
