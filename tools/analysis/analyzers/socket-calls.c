#include "tools/analysis/analyzers/socket-calls.h"

#include <sys/socket.h>

#define SOCKET_TYPE_MASK 0xf

struct target *socket_new_target(struct targets *targets, const struct event *event)
{
	int64_t type = event_number(event, FIELD_FLAGS) & SOCKET_TYPE_MASK;
	int64_t domain = event_number(event, FIELD_DOMAIN);
	struct target_name name = { .protocol = "socket" };

	if (domain == AF_UNIX || domain == AF_NETLINK)
		name.protocol = domain == AF_UNIX ? "unix" : "netlink";
	else if ((domain == AF_INET || domain == AF_INET6) &&
		 (type == SOCK_STREAM || type == SOCK_DGRAM))
		name.protocol = type == SOCK_STREAM ? "tcp" : "udp";
	name.name = event_value(event, FIELD_OTHER_FD) ? "(socketpair)" : NULL;
	return target_named(targets, name);
}

struct target *socket_peer_target(struct targets *targets, const struct target *socket,
				  const char *address)
{
	struct target_name name = socket->id;
	const char *port = strrchr(address, ':');
	bool is_path = *address == '/' || *address == '@';

	name.protocol = name.protocol ? name.protocol : "socket";
	name.name = *address ? address : "(unnamed)";
	if (name.local && port && !is_path)
		name.name = dictionary_intern(&targets->analysis->texts, address, port - address);
	return target_named(targets, name);
}

static const char *address_in(const struct event *event)
{
	const char *address = event_text(event, FIELD_ADDRESS);

	return address ? address : "";
}

static void open_socket(const struct event *event, struct target *target)
{
	descriptors_open(descriptors_of(event), event_number(event, FIELD_RESULT), target,
			 event_number(event, FIELD_FLAGS) & SOCK_CLOEXEC);
}

/* The socket's protocol, with this local address and no peer. */
static struct target *at_address(struct targets *targets, const struct target *socket,
				 const char *local)
{
	return target_named(
		targets,
		(struct target_name){ NULL, socket->id.protocol ? socket->id.protocol : "socket",
				      local });
}

void socket_handle_new(struct targets *targets, const struct event *event)
{
	if (event_has_errno(event))
		target_add_call(targets, socket_new_target(targets, event), event);
	else
		open_socket(event, socket_new_target(targets, event));
}

void socket_handle_bind(struct targets *targets, const struct event *event)
{
	struct description *socket = description_of_field(targets, event, FIELD_FD);
	struct target *target = at_address(targets, socket->target, address_in(event));

	target_add_call(targets, target, event);
	if (!event_has_errno(event))
		socket->target = target;
}

/* This is how a server that asked for any port learns which it got. */
void socket_handle_getsockname(struct targets *targets, const struct event *event)
{
	struct description *socket = description_of_field(targets, event, FIELD_FD);

	if (!event_has_errno(event) && socket->target->id.local && !socket->target->id.name)
		socket->target = at_address(targets, socket->target, address_in(event));
	target_add_call(targets, socket->target, event);
}

/* A socket that does not block may be asked again until it is connected. */
void socket_handle_connect(struct targets *targets, const struct event *event)
{
	struct description *socket = description_of_field(targets, event, FIELD_FD);
	struct target *target = socket_peer_target(
		targets, at_address(targets, socket->target, NULL), address_in(event));

	if (target_add_call(targets, target, event) && !event_failure(event) &&
	    socket->target != target)
		target->opens++;
	if (!event_failure(event))
		socket->target = target;
}

/* The wait for a client is the listening socket's, and no fault of that client. */
void socket_handle_accept(struct targets *targets, const struct event *event)
{
	struct target *listener = description_of_field(targets, event, FIELD_FD)->target;
	const char *local = listener->id.local ? listener->id.local : "(unknown)";
	bool is_counted = target_add_call(targets, listener, event);
	struct target *client;

	if (event_has_errno(event))
		return;
	client = socket_peer_target(targets, at_address(targets, listener, local),
				    address_in(event));
	client->opens += is_counted;
	open_socket(event, client);
}

void socket_handle_lookup(struct targets *targets, const struct event *event)
{
	struct target *target =
		target_named(targets, (struct target_name){ event_text(event, FIELD_PATH),
							    .protocol = "lookup" });
	bool gives_pointer = event_class_is_one_of(event->class, "gethostbyname");

	if (target_add_call(targets, target, event) && !event_failure(event))
		target->failures += !event_number(event, FIELD_RESULT) == gives_pointer;
}
