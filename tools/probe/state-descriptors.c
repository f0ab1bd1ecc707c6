/* What a descriptor leads to, and which of those in a poll, select or epoll is waited for. */
#include "tools/probe/state-wait.h"

#include <poll.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/prefix.h"
#include "tools/probe/clock.h"
#include "tools/probe/state-sockets.h"
#include "tools/remote/memory.h"

#define MAX_MEMBERS 65536
#define MAX_FDINFO_SIZE (128 * MAX_MEMBERS)
/* Listing an epoll set holds its lock for about 1 us a member, so a large one is read seldom. */
#define SMALL_SET 64
#define PAUSE_NS_PER_MEMBER 200000

static enum wait_kind kind_by_path(const char *path)
{
	static const struct {
		const char *start;
		enum wait_kind kind;
	} kinds[] = {
		{ "socket:[", WAIT_NET },
		{ "pipe:[", WAIT_PIPE },
		{ "anon_inode:[timerfd]", WAIT_SLEEP },
		{ "anon_inode:[signalfd]", WAIT_SIGNAL },
		{ "anon_inode:[pidfd]", WAIT_CHILD },
		{ "anon_inode:", WAIT_EVENTS },
		{ "/dev/pts/", WAIT_TERMINAL },
		{ "/dev/ptmx", WAIT_TERMINAL },
		{ "/dev/tty", WAIT_TERMINAL },
		{ "/dev/console", WAIT_TERMINAL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (starts_with(path, kinds[i].start))
			return kinds[i].kind;
	}
	return WAIT_FILE;
}

void wait_describe_descriptor(struct wait *wait)
{
	enum wait_kind kind = strstr(wait->wchan, "pipe_") ? WAIT_PIPE : kind_by_path(wait->path);
	const struct socket_facts *socket;

	if (wait->kind == WAIT_FILE_LOCK) {
		wait->owner = file_lock_holder(wait);
		return;
	}
	if (wait->kind == WAIT_FILE)
		wait->kind = kind;
	if (kind == WAIT_PIPE)
		wait->owner = pipe_other_end(wait, wait->fd, wait->path, &(bool){ false });
	if (kind == WAIT_NET && (socket = socket_find(wait, wait->fd, wait->path)))
		socket_describe(wait, socket);
}

static void add_member(struct buffer *members, int fd)
{
	if (fd >= 0 && members->size < MAX_MEMBERS * sizeof(fd))
		buffer_add(members, &fd, sizeof(fd));
}

static void list_polled(const struct wait *wait, struct buffer *members)
{
	uint32_t count = (uint32_t)wait->registers.arguments[1];
	size_t size = (count < MAX_MEMBERS ? count : MAX_MEMBERS) * sizeof(struct pollfd);
	struct pollfd *polled = xcalloc(size + 1, 1);

	size = remote_read(wait->thread->tid, wait->registers.arguments[0], polled, size);
	for (size_t i = 0; i < size / sizeof(*polled); i++)
		add_member(members, polled[i].events ? polled[i].fd : -1);
	free(polled);
}

/* The kernel changes the sets only as the call returns. */
static void list_selected(const struct wait *wait, struct buffer *members)
{
	uint32_t count = (uint32_t)wait->registers.arguments[0];
	uint8_t reads[MAX_MEMBERS / 8] = { 0 };
	uint8_t writes[MAX_MEMBERS / 8] = { 0 };

	count = count < MAX_MEMBERS ? count : MAX_MEMBERS;
	remote_read(wait->thread->tid, wait->registers.arguments[1], reads, (count + 7) / 8);
	remote_read(wait->thread->tid, wait->registers.arguments[2], writes, (count + 7) / 8);
	for (uint32_t fd = 0; fd < count; fd++) {
		if ((reads[fd / 8] | writes[fd / 8]) >> fd % 8 & 1)
			add_member(members, (int)fd);
	}
}

static void list_registered(const struct wait *wait, struct buffer *members)
{
	struct buffer text = { 0 };
	char name[32];
	int fd;

	snprintf(name, sizeof(name), "fdinfo/%d", (int)wait->registers.arguments[0]);
	fd = task_open(wait->thread->tid, name);
	if (fd < 0)
		return;
	read_all(fd, &text, MAX_FDINFO_SIZE);
	close(fd);
	buffer_add_byte(&text, '\0');
	for (char *at = text.data; (at = strstr(at, "\ntfd:"));)
		add_member(members, (int)strtol(at + strlen("\ntfd:"), &at, 10));
	free(text.data);
}

/* For each kind of member, a descriptor or -1. */
struct set {
	int listener;
	int accepted;
	int client; /* the one that is most likely to be waited for */
	int64_t awaiting; /* as socket_awaiting() gives it */
	int child_pipe;
	bool has_other;
};

static void consider_socket(struct wait *wait, struct set *set, int fd, const char *path)
{
	const struct socket_facts *socket = socket_find(wait, fd, path);
	enum socket_role role = socket ? socket->role : SOCKET_UNKNOWN;
	int64_t awaiting;

	if (role == SOCKET_LISTENER && (set->listener < 0 || fd < set->listener))
		set->listener = fd;
	if (role == SOCKET_ACCEPTED)
		set->accepted = fd;
	if (role != SOCKET_CLIENT)
		return;
	awaiting = socket_awaiting(wait, socket);
	if (set->client < 0 || awaiting > set->awaiting) {
		set->client = fd;
		set->awaiting = awaiting;
	}
}

static struct set survey(struct wait *wait, const int *members, size_t count)
{
	struct set set = { -1, -1, -1, .child_pipe = -1 };

	for (size_t i = 0; i < count; i++) {
		bool is_child = false;
		char path[64];
		enum wait_kind kind;

		task_read_path(wait->thread->tid, members[i], path, sizeof(path));
		kind = kind_by_path(path);
		set.has_other |= kind != WAIT_PIPE;
		if (kind == WAIT_NET)
			consider_socket(wait, &set, members[i], path);
		if (kind == WAIT_PIPE && set.child_pipe < 0 &&
		    pipe_other_end(wait, members[i], path, &is_child) && is_child)
			set.child_pipe = members[i];
	}
	return set;
}

static void choose(struct wait *wait, int fd, enum wait_kind kind)
{
	wait->fd = fd;
	wait->kind = kind;
	task_read_path(wait->thread->tid, fd, wait->path, sizeof(wait->path));
	wait_describe_descriptor(wait);
}

/*
 * A server's loop also watches its idle connections to other servers. One of those is the reason
 * for the wait if it owes an answer, or where that cannot be known, if a client is connected.
 */
static void choose_member(struct wait *wait, const int *members, size_t count)
{
	struct set set = survey(wait, members, count);
	bool is_server = set.listener >= 0 || set.accepted >= 0;
	int32_t children[MAX_CHILDREN];

	if (set.client >= 0 && (!is_server || set.awaiting > MAY_BE_AWAITING ||
				(set.awaiting == MAY_BE_AWAITING && set.accepted >= 0))) {
		choose(wait, set.client, WAIT_NET);
	} else if (set.listener >= 0) {
		choose(wait, set.listener, WAIT_EVENTS);
	} else if (set.accepted >= 0) {
		choose(wait, set.accepted, WAIT_NET);
	} else if (set.child_pipe >= 0) {
		choose(wait, set.child_pipe, WAIT_PIPE);
	} else if (!set.has_other && starts_with(wait->call, "pselect") &&
		   task_read_children(wait->thread->tid, children)) {
		/* make waits like this, for a job to end or to give back its token. */
		wait->kind = WAIT_CHILD;
		wait->owner = awaited_child(wait, -1);
	} else if (!count) {
		wait->kind = starts_with(wait->call, "epoll") ? WAIT_EVENTS : WAIT_SLEEP;
	} else if (count == 1) {
		choose(wait, members[0], WAIT_FILE);
		if (wait->kind == WAIT_FILE || (wait->kind == WAIT_PIPE && !wait->owner))
			wait->kind = WAIT_EVENTS;
	}
}

void wait_describe_set(struct wait *wait, enum set_form form)
{
	struct set_memory *memory = wait->set_memory;
	struct buffer members = { 0 };
	size_t count;

	wait->is_incomplete = !wait->is_thorough && probe_now() < memory->next_ns;
	if (!wait->is_incomplete) {
		(form == SET_POLL   ? list_polled :
		 form == SET_SELECT ? list_selected :
				      list_registered)(wait, &members);
		count = members.size / sizeof(int);
		choose_member(wait, (const int *)members.data, count);
		memory->next_ns = count > SMALL_SET ? probe_now() + count * PAUSE_NS_PER_MEMBER : 0;
		free(members.data);
	}
	/* Without all its members it would seem idle, so it goes by the last full look. */
	if (!wait->is_incomplete)
		memory->kind = wait->kind;
	else if (wait->kind == WAIT_EVENTS && memory->kind != WAIT_EVENTS)
		wait->kind = WAIT_OTHER;
}
