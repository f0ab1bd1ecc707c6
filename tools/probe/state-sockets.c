/*
 * pidfd_getfd() would be simpler, but a copy of a socket keeps it in the program's epoll sets after
 * the program has closed it. So the facts come from sock_diag(7), or else from /proc/PID/net.
 */
#include "tools/probe/state-sockets.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <linux/unix_diag.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tools/common/map.h"
#include "tools/remote/memory.h"

/* The cache starts again when it holds this many. */
#define MAX_SOCKETS (1 << 18)

/* The kernel's states, which sockets of other protocols borrow. */
enum { CONNECTING = 2, LINGERING = 6, UNCONNECTED = 7, LISTENING = 10 };

static struct map sockets = { .extra_words = (sizeof(struct socket_facts) - 1) / sizeof(uint64_t) };

typedef void reply_handler(const struct nlmsghdr *reply, void *context);

static void format_inet(char *text, int family, const void *address, uint16_t port)
{
	char host[INET6_ADDRSTRLEN];

	inet_ntop(family, address, host, sizeof(host));
	snprintf(text, ADDRESS_SIZE, family == AF_INET ? "%s:%u" : "[%s]:%u", host, ntohs(port));
}

/* An abstract name starts with a zero byte and may hold more. Each is shown as @. */
static void format_unix(char *text, const char *path, size_t size)
{
	size_t i;

	for (i = 0; i < size && i < ADDRESS_SIZE - 1 && (path[i] || !path[0]); i++)
		text[i] = (char)(path[i] ?: '@');
	text[i] = '\0';
}

void socket_read_address(char *text, int32_t tid, uint64_t address, size_t size)
{
	union {
		struct sockaddr_un local;
		struct sockaddr_in ipv4;
		struct sockaddr_in6 ipv6;
	} any = { 0 };

	size = remote_read(tid, address, &any, size < sizeof(any.local) ? size : sizeof(any.local));
	if (any.local.sun_family == AF_INET)
		format_inet(text, AF_INET, &any.ipv4.sin_addr, any.ipv4.sin_port);
	else if (any.local.sun_family == AF_INET6)
		format_inet(text, AF_INET6, &any.ipv6.sin6_addr, any.ipv6.sin6_port);
	else if (any.local.sun_family == AF_UNIX && size > sizeof(sa_family_t))
		format_unix(text, any.local.sun_path, size - sizeof(sa_family_t));
}

/* A netlink socket stays in the namespace where it was made. Only root can enter another. */
static int open_diagnostics(int32_t tid)
{
	int theirs = task_open(tid, "ns/net");
	int ours = task_open(getpid(), "ns/net");
	struct stat one, other;
	bool is_same =
		fstat(theirs, &one) < 0 || fstat(ours, &other) < 0 || one.st_ino == other.st_ino;
	int fd = -1;

	/* The first setns() shows that there is a way back. */
	if (is_same || (setns(ours, CLONE_NEWNET) == 0 && setns(theirs, CLONE_NEWNET) == 0)) {
		fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
		if (!is_same)
			setns(ours, CLONE_NEWNET);
	}
	close(theirs);
	close(ours);
	return fd;
}

/* Returns false if the kernel gave no answer. */
static bool ask_kernel(int32_t tid, const void *request, size_t size, bool is_dump,
		       reply_handler *handle, void *context)
{
	static union {
		struct nlmsghdr header;
		char bytes[32768];
	} message;
	int fd = open_diagnostics(tid);
	int last_type = 0;
	ssize_t length;

	if (fd < 0)
		return false;
	message.header =
		(struct nlmsghdr){ NLMSG_LENGTH(size), SOCK_DIAG_BY_FAMILY,
				   .nlmsg_flags = NLM_F_REQUEST | (is_dump ? NLM_F_DUMP : 0) };
	memcpy(NLMSG_DATA(&message.header), request, size);
	length = send(fd, &message, message.header.nlmsg_len, 0);
	/* The kernel makes each part of its answer before the call that precedes it returns. */
	while (length > 0 && (length = recv(fd, &message, sizeof(message), MSG_DONTWAIT)) > 0) {
		for (struct nlmsghdr *reply = &message.header; NLMSG_OK(reply, length);
		     reply = NLMSG_NEXT(reply, length)) {
			last_type = reply->nlmsg_type;
			if (last_type == SOCK_DIAG_BY_FAMILY)
				handle(reply, context);
			else if (last_type == NLMSG_DONE && *(int *)NLMSG_DATA(reply) < 0)
				last_type = NLMSG_ERROR;
		}
		length = 1;
	}
	close(fd);
	return last_type && last_type != NLMSG_ERROR;
}

static const void *attribute_of(const struct nlmsghdr *reply, size_t header_size, int type,
				size_t *size)
{
	int length = (int)(reply->nlmsg_len - NLMSG_LENGTH(header_size));

	for (struct rtattr *at = (void *)((char *)NLMSG_DATA(reply) + header_size);
	     RTA_OK(at, length); at = RTA_NEXT(at, length)) {
		*size = RTA_PAYLOAD(at);
		if (at->rta_type == type)
			return RTA_DATA(at);
	}
	return NULL;
}

struct table {
	uint8_t family;
	uint8_t protocol;
	uint8_t listening_ports[65536 / 8]; /* both sources give the listeners first */
};

static void add_inet(struct table *table, uint64_t inode, int state,
		     const struct inet_diag_sockid *id)
{
	uint8_t *ports = &table->listening_ports[id->idiag_sport / 8];
	uint8_t bit = 1 << id->idiag_sport % 8;
	struct socket_facts *socket = inode ? map_get(&sockets, inode) : NULL;

	*ports |= state == LISTENING ? bit : 0;
	/* Its listener may have been closed since. */
	if (!socket || socket->role == SOCKET_ACCEPTED || socket->name)
		return;
	*socket = (struct socket_facts){ !id->idiag_dport ? SOCKET_LISTENER :
					 *ports & bit	  ? SOCKET_ACCEPTED :
							    SOCKET_CLIENT,
					 table->family, table->protocol, .id = *id };
	if (state == UNCONNECTED && table->protocol == IPPROTO_TCP)
		socket->role = SOCKET_UNKNOWN;
}

static void handle_inet(const struct nlmsghdr *reply, void *table)
{
	const struct inet_diag_msg *found = NLMSG_DATA(reply);

	add_inet(table, found->idiag_inode, found->idiag_state, &found->id);
}

/* Addresses are printed as words of the machine's byte order. */
static char *parse_endpoint(char *at, int family, uint32_t *address, uint16_t *port)
{
	at += strspn(at, " ");
	for (int i = 0; i < (family == AF_INET ? 1 : 4) && strlen(at) > 8; i++, at += 8) {
		char word[9] = "";

		address[i] = (uint32_t)strtoul(memcpy(word, at, 8), NULL, 16);
	}
	*port = htons((uint16_t)strtoul(at + (*at == ':'), &at, 16));
	return at;
}

/* It takes milliseconds, however few sockets there are. */
static void load_from_proc(int32_t tid, struct table *table)
{
	enum { COLUMNS_BEFORE_INODE = 5 };
	char line[256];
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/net/%s%s", tid,
		 table->protocol == IPPROTO_TCP ? "tcp" : "udp",
		 table->family == AF_INET ? "" : "6");
	file = fopen(line, "re");
	while (file && fgets(line, sizeof(line), file)) {
		struct inet_diag_sockid id = { 0 };
		char *at = strchr(line, ':');
		int state;

		if (!at)
			continue;
		at = parse_endpoint(at + 1, table->family, id.idiag_src, &id.idiag_sport);
		at = parse_endpoint(at, table->family, id.idiag_dst, &id.idiag_dport);
		state = (int)strtol(at, &at, 16);
		for (int i = 0; i < COLUMNS_BEFORE_INODE; i++) {
			at += strspn(at, " ");
			at += strcspn(at, " ");
		}
		add_inet(table, strtoull(at, NULL, 10), state, &id);
	}
	if (file)
		fclose(file);
}

static void load_inet(int32_t tid, const char *protocol)
{
	struct table table = { strchr(protocol, '6') ? AF_INET6 : AF_INET,
			       .protocol = *protocol == 'T' ? IPPROTO_TCP : IPPROTO_UDP };
	struct inet_diag_req_v2 request = { table.family, table.protocol,
					    .idiag_states = ~(1U << LINGERING) };

	if (!ask_kernel(tid, &request, sizeof(request), true, handle_inet, &table))
		load_from_proc(tid, &table);
}

struct unix_socket {
	int state;
	uint32_t peer;
	char name[ADDRESS_SIZE];
};

static void handle_unix(const struct nlmsghdr *reply, void *context)
{
	const struct unix_diag_msg *found = NLMSG_DATA(reply);
	struct unix_socket *socket = context;
	size_t size;
	const void *value = attribute_of(reply, sizeof(*found), UNIX_DIAG_NAME, &size);

	socket->state = found->udiag_state;
	if (value)
		format_unix(socket->name, value, size);
	value = attribute_of(reply, sizeof(*found), UNIX_DIAG_PEER, &size);
	if (value)
		memcpy(&socket->peer, value, sizeof(socket->peer));
}

static struct unix_socket ask_unix(int32_t tid, uint32_t inode)
{
	struct unix_diag_req request = {
		AF_UNIX, .udiag_ino = inode, .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER,
		.udiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE }
	};
	struct unix_socket socket = { 0 };

	if (inode)
		ask_kernel(tid, &request, sizeof(request), false, handle_unix, &socket);
	return socket;
}

/* An accepted socket has its listener's name. A peer has no inode until it is accepted. */
static void load_unix(int32_t tid, uint32_t inode)
{
	struct unix_socket own = ask_unix(tid, inode);
	struct unix_socket peer = ask_unix(tid, *own.name ? 0 : own.peer);
	struct socket_facts facts = { .family = AF_UNIX };

	if (*own.name)
		facts.role = own.state == LISTENING || own.state == UNCONNECTED ? SOCKET_LISTENER :
										  SOCKET_ACCEPTED;
	else if (peer.state)
		facts.role = *peer.name ? SOCKET_CLIENT : SOCKET_PAIRED;
	else
		return;
	facts.name = xstrdup(*own.name ? own.name : peer.name);
	*(struct socket_facts *)map_get(&sockets, inode) = facts;
}

static void forget_sockets(void)
{
	struct socket_facts *socket;

	MAP_FOR_EACH(socket, &sockets)
		free(socket->name);
	map_free(&sockets);
}

const struct socket_facts *socket_find(struct wait *wait, int fd, const char *path)
{
	uint64_t inode = strtoull(path + strlen("socket:["), NULL, 10);
	struct socket_facts *socket = map_find(&sockets, inode);
	int32_t tid = wait->thread->tid;
	char protocol[32] = "";
	char link[64];

	if (socket || !search_begin(wait))
		return socket;
	if (sockets.count > MAX_SOCKETS)
		forget_sockets();
	snprintf(link, sizeof(link), "/proc/%d/fd/%d", tid, fd);
	getxattr(link, "system.sockprotoname", protocol, sizeof(protocol) - 1);
	if (strncmp(protocol, "UNIX", 4) == 0)
		load_unix(tid, (uint32_t)inode);
	else if (strncmp(protocol, "TCP", 3) == 0 || strncmp(protocol, "UDP", 3) == 0)
		load_inet(tid, protocol);
	else if (*protocol)
		map_get(&sockets, inode);
	search_end();
	return map_find(&sockets, inode);
}

void socket_describe(struct wait *wait, const struct socket_facts *socket)
{
	const struct inet_diag_sockid *id = &socket->id;

	if (socket->role == SOCKET_UNKNOWN)
		return;
	*wait->path = '\0';
	wait->is_server = socket->role == SOCKET_LISTENER || socket->role == SOCKET_ACCEPTED;
	if (socket->family == AF_UNIX) {
		snprintf(wait->is_server ? wait->local_addr : wait->addr, ADDRESS_SIZE, "%s",
			 *socket->name ? socket->name : "(unnamed)");
		return;
	}
	format_inet(wait->local_addr, socket->family, id->idiag_src, id->idiag_sport);
	if (id->idiag_dport)
		format_inet(wait->addr, socket->family, id->idiag_dst, id->idiag_dport);
}

/* The kernel's times are in ticks, so a request and an answer are often in the same one. */
static void handle_progress(const struct nlmsghdr *reply, void *context)
{
	struct tcp_info info = { 0 };
	size_t size;
	const void *value =
		attribute_of(reply, sizeof(struct inet_diag_msg), INET_DIAG_INFO, &size);
	bool is_awaiting;

	if (!value)
		return;
	memcpy(&info, value, size < sizeof(info) ? size : sizeof(info));
	if (info.tcpi_last_data_sent == info.tcpi_last_data_recv || !info.tcpi_data_segs_in)
		is_awaiting = info.tcpi_data_segs_out > info.tcpi_data_segs_in;
	else
		is_awaiting = info.tcpi_last_data_sent < info.tcpi_last_data_recv;
	*(int64_t *)context = info.tcpi_state == CONNECTING ? 1 :
			      is_awaiting ? (int64_t)info.tcpi_last_data_sent + 1 :
					    NOT_AWAITING;
}

int64_t socket_awaiting(struct wait *wait, const struct socket_facts *socket)
{
	struct inet_diag_req_v2 request = { socket->family, IPPROTO_TCP, 1 << (INET_DIAG_INFO - 1),
					    .id = socket->id };
	int64_t result = MAY_BE_AWAITING;

	if (socket->family == AF_UNIX)
		return result;
	if (socket->protocol != IPPROTO_TCP || !search_begin(wait))
		return NOT_AWAITING;
	request.id.idiag_cookie[0] = request.id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
	ask_kernel(wait->thread->tid, &request, sizeof(request), false, handle_progress, &result);
	search_end();
	return result;
}
