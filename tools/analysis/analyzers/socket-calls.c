#include "tools/analysis/analyzers/socket-calls.h"

#include <errno.h>
#include <netinet/in.h>

#include "tools/analysis/analyzers/rare-field.h"
#include "tools/analysis/analyzers/replies.h"

#define SOCKET_TYPE_MASK 0xf

/* The text of the address with which connect() takes a socket's peer away. */
#define NO_ADDRESS "family 0"

const char *socket_protocol(const struct event *event)
{
	int64_t type = event_number(event, FIELD_FLAGS) & SOCKET_TYPE_MASK;
	int64_t domain = event_number(event, FIELD_DOMAIN);
	int64_t protocol = event_number(event, FIELD_PROTOCOL);

	if (domain == AF_UNIX || domain == AF_NETLINK)
		return domain == AF_UNIX ? "unix" : "netlink";
	if (domain != AF_INET && domain != AF_INET6)
		return "socket";
	if (protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6)
		return "icmp";
	if (protocol == IPPROTO_SCTP)
		return "sctp";
	if (type == SOCK_STREAM || type == SOCK_DGRAM)
		return type == SOCK_STREAM ? "tcp" : "udp";
	return "socket";
}

enum description_kind socket_kind(const struct event *event)
{
	int64_t type = event_number(event, FIELD_FLAGS) & SOCKET_TYPE_MASK;

	return type == SOCK_STREAM || type == SOCK_SEQPACKET ? STREAM_SOCKET : DATAGRAM_SOCKET;
}

/* The socket's protocol, with this local address and no peer. */
static struct target_name at_address(const struct description *socket, const char *local)
{
	const char *protocol = socket->target->id.protocol;

	return (struct target_name){ NULL, protocol ? protocol : "socket", local };
}

static struct target *client_of(struct targets *targets, struct target_name name,
				const char *address)
{
	const char *port = strrchr(address, ':');
	bool is_path = *address == '/' || *address == '@' || strcmp(name.protocol, "unix") == 0;

	name.name = *address ? address : "(unnamed)";
	if (name.local && port && !is_path)
		name.name = dictionary_intern(&targets->analysis->texts, address, port - address);
	return target_named(targets, name);
}

struct target *socket_peer_target(struct targets *targets, const struct description *socket,
				  const char *address)
{
	const char *local = socket->role == ROLE_CLIENT ? NULL : socket->target->id.local;

	return client_of(targets, at_address(socket, local), address);
}

static const char *address_in(const struct event *event)
{
	const char *address = event_text(event, FIELD_ADDRESS);

	return address ? address : "";
}

static struct description *open_socket(const struct event *event, struct target *target,
				       enum description_kind kind)
{
	return descriptors_open(descriptors_of(event), event_number(event, FIELD_RESULT), target,
				kind, event_number(event, FIELD_FLAGS) & SOCK_CLOEXEC);
}

void socket_handle_new(struct targets *targets, const struct event *event)
{
	struct target *target =
		target_named(targets, (struct target_name){ .protocol = socket_protocol(event) });

	if (event_has_errno(event))
		target_add_call(targets, target, event);
	else
		open_socket(event, target, socket_kind(event));
}

void socket_handle_bind(struct targets *targets, const struct event *event)
{
	struct description *socket = description_of_field(targets, event, FIELD_FD);
	struct target *target = target_named(targets, at_address(socket, address_in(event)));

	target_add_call(targets, target, event);
	if (!event_has_errno(event))
		socket->target = target;
}

/* This is how a server that asked for any port learns which it got. */
void socket_handle_getsockname(struct targets *targets, const struct event *event)
{
	struct description *socket = description_of_field(targets, event, FIELD_FD);

	if (!event_has_errno(event) && socket->target->id.local && !socket->target->id.name)
		socket->target = target_named(targets, at_address(socket, address_in(event)));
	target_add_call(targets, socket->target, event);
}

void socket_confirm(struct targets *targets, struct description *socket)
{
	targets->unconfirmed -= socket->is_unconfirmed;
	socket->is_unconfirmed = false;
}

void socket_check_connection(struct targets *targets, struct description *socket,
			     const struct event *event)
{
	int failure = event_failure(event);

	if (socket->target->id.name && (failure_is_of_connect(failure) || failure == ECONNRESET ||
					failure == ECONNABORTED || failure == EPIPE))
		replies_note_end(targets, socket, event);
	if (!socket->is_connecting || !failure_is_of_connect(failure))
		return;
	socket_confirm(targets, socket);
	socket->target->sums.opens -= socket->is_counted;
	socket->is_connecting = socket->is_counted = false;
}

/* A socket that does not block may be asked again until it is connected. */
struct target *socket_connect(struct targets *targets, struct description *socket,
			      const struct event *event)
{
	int64_t error = event_number(event, FIELD_ERRNO);
	bool is_undone = strcmp(address_in(event), NO_ADDRESS) == 0;
	struct target *target = is_undone ? target_named(targets, at_address(socket, NULL)) :
					    socket_wanted_peer(targets, socket, event);

	socket_check_connection(targets, socket, event);
	if (event_failure(event))
		return target;
	if (error == EISCONN && socket->target->id.name)
		target = socket->target;
	if (socket->target != target) {
		socket->is_counted = event->is_counted && !is_undone;
		target->sums.opens += socket->is_counted;
	}
	socket->target = target;
	socket->role = ROLE_CLIENT;
	socket->is_connecting = error && error != EISCONN;
	socket_confirm(targets, socket);
	socket->is_unconfirmed = socket->is_connecting && socket->is_counted;
	targets->unconfirmed += socket->is_unconfirmed;
	return target;
}

void socket_handle_getsockopt(struct targets *targets, const struct event *event)
{
	struct description *socket = description_of_field(targets, event, FIELD_FD);
	bool is_of_connect = socket->is_connecting && failure_is_of_connect(event_failure(event));

	if (socket->is_connecting && !event_value(event, FIELD_SOCKET_ERROR))
		targets->lacks_socket_errors = true;
	if (socket->is_unconfirmed && rare_number(event, "level", 0) == SOL_SOCKET &&
	    rare_number(event, "optname", 0) == SO_ERROR)
		socket_confirm(targets, socket);
	socket_check_connection(targets, socket, event);
	if (!is_of_connect) {
		target_add_call(targets, socket->target, event);
	} else if (event->is_counted) {
		target_add_time(socket->target, event);
		target_add_failure(targets, socket->target, event, "connect");
	}
}

/* The wait for a client is the listening socket's, and no fault of that client. */
void socket_handle_accept(struct targets *targets, const struct event *event)
{
	const struct description *listener = description_of_field(targets, event, FIELD_FD);
	const char *local = listener->target->id.local;
	bool is_counted = target_add_call(targets, listener->target, event);
	struct target *client;

	if (event_has_errno(event))
		return;
	client = client_of(targets, at_address(listener, local ? local : "(unknown)"),
			   address_in(event));
	client->sums.opens += is_counted;
	open_socket(event, client, STREAM_SOCKET)->role = ROLE_SERVER;
}

void socket_handle_getpeername(struct targets *targets, const struct event *event)
{
	struct description *socket = description_of_field(targets, event, FIELD_FD);

	target_add_call(targets, socket->target, event);
	if (!event_has_errno(event))
		socket_confirm(targets, socket);
}

void socket_handle_shutdown(struct targets *targets, const struct event *event)
{
	struct description *socket = description_of_field(targets, event, FIELD_FD);

	target_add_call(targets, socket->target, event);
	if (!event_has_errno(event) && rare_number(event, "how", SHUT_WR) != SHUT_WR)
		replies_note_end(targets, socket, event);
}

struct target *socket_wanted_peer(struct targets *targets, const struct description *socket,
				  const struct event *event)
{
	return client_of(targets, at_address(socket, NULL), address_in(event));
}

void socket_handle_lookup(struct targets *targets, const struct event *event)
{
	const char *name = event_text(event, FIELD_PATH);
	struct target_name id = { name ? name : event_text(event, FIELD_ADDRESS), "lookup", NULL };

	target_add_call(targets, target_named(targets, id), event);
}
