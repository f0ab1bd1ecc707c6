#include "tools/analysis/analyzers/described.h"

#include "tools/analysis/analyzers/socket-calls.h"
#include "tools/common/prefix.h"

#define DELETED " (deleted)"

/*
 * `agrees` says whether what was known of the descriptor may be the same thing. Whether exec closes
 * a new one does not matter, since the next program describes its own.
 */
static void apply(const struct event *event, struct fd_slot slot, const struct description *seen,
		  bool agrees)
{
	struct descriptors *table = descriptors_of(event);
	uint32_t fd = (uint32_t)event_number(event, FIELD_FD);
	struct description *known = slot.child;

	/* Its first calls came before this, at the start of a chunk or a snapshot. */
	if (known && known->target->same_as && descriptors_source(table, slot) == FROM_OWN_CALLS) {
		if (event_number(event, FIELD_REPEATED))
			known->target->same_as = seen->target;
		else if (!table->gaps && !known->is_duplicated)
			known->target->same_unless_closed = seen->target;
	}
	if (agrees)
		fd_table_set(&table->open, fd, known, slot.closed_by);
	else
		descriptors_open(table, fd, seen->target, seen->kind, false)->role = seen->role;
}

static struct fd_slot slot_of(const struct event *event)
{
	return fd_table_find(&descriptors_of(event)->open, (uint32_t)event_number(event, FIELD_FD));
}

/* The name that the calls which make such a descriptor give it. */
static const char *file_name(struct targets *targets, const char *path)
{
	struct buffer *name = &targets->scratch;
	size_t length = strlen(path);

	if (starts_with(path, "pipe:"))
		return "(pipe)";
	if (starts_with(path, "/memfd:"))
		return "(memfd)";
	if (strcmp(path, "anon_inode:[eventpoll]") == 0)
		return "(epoll)";
	name->size = 0;
	if (starts_with(path, "anon_inode:")) {
		path += strlen("anon_inode:");
		path += *path == '[';
		buffer_add_byte(name, '(');
		buffer_add(name, path, strcspn(path, "]"));
		buffer_add_byte(name, ')');
	} else {
		if (length > strlen(DELETED) &&
		    strcmp(path + length - strlen(DELETED), DELETED) == 0)
			length -= strlen(DELETED);
		buffer_add(name, path, length);
	}
	buffer_add_byte(name, '\0');
	return name->data;
}

static struct description file_of(struct targets *targets, const struct event *event,
				  const char *path)
{
	int64_t fd = event_number(event, FIELD_FD);
	bool is_pipe = path && starts_with(path, "pipe:");
	struct description file = { .kind = is_pipe ? OPEN_PIPE : OPEN_FILE };

	if (!path || starts_with(path, "socket:"))
		return (struct description){ .target = target_of_number(targets, fd, path) };
	/* A pipe has no name, so its role says most, unless a traced parent may have made it. */
	if (is_pipe && fd <= 2 && !descriptors_of(event)->assumed_before)
		file.target = target_of_number(targets, fd, false);
	else
		file.target = target_named(
			targets, (struct target_name){ .name = file_name(targets, path) });
	return file;
}

/* Paths that differ before their last parts are taken to differ by a symbolic link or a `..`. */
static bool files_agree(const struct event *event, struct fd_slot slot,
			const struct description *seen)
{
	const struct description *known = slot.child;
	enum descriptor_source source = descriptors_source(descriptors_of(event), slot);
	bool is_repeated = event_number(event, FIELD_REPEATED);

	if (!known || source == FROM_ASSUMPTION)
		return false;
	if (seen->kind == OPENED_UNSEEN)
		return is_repeated || (seen->target->id.protocol && known->kind >= STREAM_SOCKET);
	if (seen->kind != OPEN_FILE)
		return seen->kind == known->kind;
	return known->kind == OPEN_FILE && known->target->id.name &&
	       (is_repeated || source == FROM_BEFORE_EXEC) &&
	       (strcmp(basename(known->target->id.name), basename(seen->target->id.name)) == 0 ||
		strstr(known->target->id.name, "(tmpfile)"));
}

void described_handle_file(struct targets *targets, const struct event *event)
{
	struct descriptors *table = descriptors_of(event);
	int64_t fd = event_number(event, FIELD_FD);
	const char *path = event_text(event, FIELD_PATH);
	struct description seen;

	targets->has_undescribed |= !path;
	if (fd >= 0) {
		seen = file_of(targets, event, path);
		apply(event, slot_of(event), &seen, files_agree(event, slot_of(event), &seen));
	} else if (!table->has_changed_directory || !event_number(event, FIELD_REPEATED)) {
		table->directory = path ? analysis_intern(targets->analysis, path) : NULL;
	}
}

/* A server's clients are named without their ports. */
static bool is_peer_named(const char *peer, const char *name)
{
	return starts_with(peer, name) && (!peer[strlen(name)] || peer[strlen(name)] == ':');
}

/* A connection that is still being made, or was reset, has no peer. */
static bool sockets_agree(const struct event *event, struct fd_slot slot,
			  const struct description *seen)
{
	const struct description *known = slot.child;
	const char *peer = event_text(event, FIELD_ADDRESS);
	const char *name = known ? known->target->id.name : NULL;

	if (!known || known->kind != seen->kind ||
	    known->target->id.protocol != seen->target->id.protocol)
		return false;
	if (known->target == seen->target)
		return true;
	if (descriptors_source(descriptors_of(event), slot) == FROM_ASSUMPTION)
		return false;
	if (!peer || !name)
		return !peer && event_number(event, FIELD_REPEATED);
	return is_peer_named(peer, name);
}

/* Under a seccomp filter the shim gives only the peer, so what was known is kept if it may hold. */
static void handle_peer_alone(struct targets *targets, const struct event *event, const char *peer)
{
	const struct description *known = slot_of(event).child;
	struct description seen = { .kind = peer ? STREAM_SOCKET : DATAGRAM_SOCKET };
	enum descriptor_source source = descriptors_source(descriptors_of(event), slot_of(event));
	bool agrees = known && known->kind >= STREAM_SOCKET;

	seen.target =
		target_named(targets, (struct target_name){ peer, socket_protocol(event), NULL });
	if (agrees && peer && known->target->id.name && strcmp(peer, "(unnamed)") != 0)
		agrees = is_peer_named(peer, known->target->id.name);
	else if (agrees)
		agrees = source == FROM_BEFORE_EXEC ||
			 (source == FROM_OWN_CALLS && event_number(event, FIELD_REPEATED));
	targets->has_undescribed |= !agrees;
	apply(event, slot_of(event), &seen, agrees);
}

void described_handle_socket(struct targets *targets, const struct event *event)
{
	const char *local = event_text(event, FIELD_LOCAL_ADDRESS);
	const char *peer = event_text(event, FIELD_ADDRESS);
	struct description seen = { .kind = socket_kind(event) };
	struct target_name name = { peer, socket_protocol(event), NULL };

	if (!event_number(event, FIELD_FLAGS))
		return handle_peer_alone(targets, event, peer);
	if (event_number(event, FIELD_SERVER))
		seen.role = ROLE_SERVER;
	else if (peer && !local && strcmp(peer, "(unnamed)") == 0)
		name.name = "(socketpair)";
	else if (peer)
		seen.role = ROLE_CLIENT;
	if (seen.role == ROLE_SERVER || (!peer && seen.kind == DATAGRAM_SOCKET))
		name.local = local;
	seen.target = target_named(targets, name);
	if (peer && seen.role == ROLE_SERVER)
		seen.target = socket_peer_target(targets, &seen, peer);
	apply(event, slot_of(event), &seen, sockets_agree(event, slot_of(event), &seen));
}
