/* @net: sockets, and looking up names. */
#include <limits.h>
#include <netdb.h>
#include <string.h>

#include "preload/base/socket-address.h"
#include "preload/event/listeners.h"
#include "preload/event/wrap.h"

static const char *message_address(char *text, const struct msghdr *message)
{
	if (!safe_can_read(message, sizeof(*message)))
		return NULL;
	return address_format(text, message->msg_name, message->msg_namelen);
}

#define MESSAGE_FIELDS         \
	INT("sockfd", int, fd) \
	STRING("msg_name", name) INT("msg_len", unsigned int, message->msg_len)

DEFINE_SITE(sent_site, "libc:sendmmsg_message", NET, POINT, MESSAGE_FIELDS)
DEFINE_SITE(received_site, "libc:recvmmsg_message", NET, POINT, MESSAGE_FIELDS)

/*
 * The calls on several messages return how many. This gives their bytes, and records each message
 * that has an address of its own, of which `capacity` bytes can be read.
 */
static uint64_t record_messages(struct lttctf_site *(*site)(void), int fd,
				const struct mmsghdr *messages, int count, socklen_t capacity)
{
	uint64_t bytes = 0;

	for (int i = 0; i < count; i++) {
		const struct mmsghdr *message = &messages[i];
		const char *name = address_format_returned(ADDRESS_TEXT, message->msg_hdr.msg_name,
							   &message->msg_hdr.msg_namelen, capacity);

		if (name)
			RECORD(site, MESSAGE_FIELDS);
		bytes += message->msg_len;
	}
	return bytes;
}

/* The least room for an address among the messages, before the call overwrites it. */
static socklen_t least_capacity(const struct mmsghdr *messages, size_t count, int flags)
{
	socklen_t least = ADDRESS_TEXT_SIZE;

	count = count < IOV_MAX ? count : IOV_MAX;
	if (flags & (MSG_PEEK | MSG_ERRQUEUE) ||
	    !safe_can_read(messages, count * sizeof(*messages)))
		return 0;
	for (size_t i = 0; i < count; i++) {
		if (messages[i].msg_hdr.msg_name && messages[i].msg_hdr.msg_namelen < least)
			least = messages[i].msg_hdr.msg_namelen;
	}
	return least;
}

static int int_option(const void *value, socklen_t length)
{
	int number = 0;

	if (length >= sizeof(number))
		memcpy(&number, value, sizeof(number));
	return number;
}

static const char *accepted_address(char *text, int fd, const void *address,
				    const socklen_t *length, socklen_t capacity)
{
	if (fd < 0)
		return NULL;
	return address && capacity ? address_format_returned(text, address, length, capacity) :
				     address_format_peer(text, fd);
}

/* clang-format off */

#define SOCKFD (int, sockfd, DESCRIPTOR)
#define SOCKET_KIND (int, domain, NUMBER), (int, type, FLAGS), (int, protocol, NUMBER)

#define GIVEN_ADDRESS(name) (const void *, name, SOCKADDR), (socklen_t, addrlen, SKIP)
#define IN_SOCKADDR(type, name) STRING(#name, address_format(ADDRESS_TEXT, name, addrlen))
#define OUT_SOCKADDR OUT_SKIP

/* The call overwrites the length of the caller's buffer with that of the address. */
#define SAVE_CAPACITY socklen_t capacity = address_capacity(addrlen);
#define RETURNED_ADDRESS(name, kind) (void *, name, kind), (socklen_t *, addrlen, SKIP)
#define IN_NAME IN_SKIP
#define OUT_NAME(type, name) STRING(#name, ret < 0 ? NULL : address_format_returned(ADDRESS_TEXT, name, addrlen, capacity))
#define IN_PEER IN_SKIP
#define OUT_PEER(type, name) STRING(#name, accepted_address(ADDRESS_TEXT, ret, name, addrlen, capacity))
#define SAVE_STAMP uint64_t stamp = fd_stamp();
#define RESULT_ACCEPTED(type) INT("ret", type, fd_opened_since(ret, stamp)) ERRNO_IF(ret == -1)

CALL(NET, socket, socket, (int, NEW_FD), SOCKET_KIND)
CALL(NET, socketpair, socketpair, (int, STATUS), SOCKET_KIND, (int *, sv, FD_PAIR))
BLOCKING(NET, connect, connect, (int, STATUS), SOCKFD, GIVEN_ADDRESS(addr))
BLOCKING_WITH_SETUP(SAVE_CAPACITY SAVE_STAMP, NET, accept, accept, (int, ACCEPTED), SOCKFD, RETURNED_ADDRESS(addr, PEER))
BLOCKING_WITH_SETUP(SAVE_CAPACITY SAVE_STAMP, NET, accept4, accept4, (int, ACCEPTED), SOCKFD, RETURNED_ADDRESS(addr, PEER), INT_FLAGS)
CALL_WITH_SETUP(SAVE_CAPACITY, NET, getsockname, getsockname, (int, STATUS), SOCKFD, RETURNED_ADDRESS(addr, NAME))
CALL_WITH_SETUP(SAVE_CAPACITY, NET, getpeername, getpeername, (int, STATUS), SOCKFD, RETURNED_ADDRESS(addr, NAME))
RELEASE(NET, shutdown, shutdown, (int, STATUS), SOCKFD, (int, how, NUMBER))

#define OPTION (int, level, NUMBER), (int, optname, NUMBER), (const void *, optval, SKIP)
#define IN_OPTION_LENGTH IN_SKIP
#define OUT_OPTION_LENGTH(type, name) INT("so_error", int, \
	ret == 0 && level == SOL_SOCKET && optname == SO_ERROR ? int_option(optval, *(name)) : 0)
#define IN_NEW_OPTION_LENGTH IN_NUMBER
#define OUT_NEW_OPTION_LENGTH(type, name) INT("timeout_ns", int64_t, \
	ret == 0 && level == SOL_SOCKET && (optname == SO_RCVTIMEO || optname == SO_SNDTIMEO) ? safe_read_timeval_ns(optval) : -1)

CALL(NET, setsockopt, setsockopt, (int, STATUS), SOCKFD, OPTION, (socklen_t, optlen, NEW_OPTION_LENGTH))
CALL(NET, getsockopt, getsockopt, (int, STATUS), SOCKFD, OPTION, (socklen_t *, optlen, OPTION_LENGTH))

#define BUFFER (const void *, buf, SKIP), (size_t, len, NUMBER)
#define IN_SENT_MESSAGE(type, name) STRING("msg_name", message_address(ADDRESS_TEXT, name))
#define OUT_SENT_MESSAGE OUT_SKIP
#define SAVE_NAME_CAPACITY socklen_t capacity = msg ? address_capacity(&msg->msg_namelen) : 0;
#define IN_RECEIVED_MESSAGE IN_SKIP
#define OUT_RECEIVED_MESSAGE(type, name) STRING("msg_name", \
	ret < 0 ? NULL : address_format_returned(ADDRESS_TEXT, (name)->msg_name, &(name)->msg_namelen, capacity))
#define MESSAGES(kind) (struct mmsghdr *, msgvec, kind), (unsigned int, vlen, NUMBER)
#define IN_SENT_VECTOR IN_SKIP
#define OUT_SENT_VECTOR(type, name) INT("bytes", uint64_t, record_messages(sent_site, sockfd, name, ret, ADDRESS_TEXT_SIZE))
#define SAVE_LEAST_CAPACITY socklen_t capacity = least_capacity(msgvec, vlen, flags);
#define IN_RECEIVED_VECTOR IN_SKIP
#define OUT_RECEIVED_VECTOR(type, name) INT("bytes", uint64_t, record_messages(received_site, sockfd, name, ret, capacity))
#define RECEIVED data_received(sockfd, flags, ret)
#define SENT_DATA DATA_BUFFER(buf, len, ret)
#define RECEIVED_DATA DATA_BUFFER(buf, len, RECEIVED)

TRANSFER(SENT_DATA, NET, send, send, (ssize_t, STATUS), SOCKFD, BUFFER, INT_FLAGS)
TRANSFER(SENT_DATA, NET, sendto, sendto, (ssize_t, STATUS), SOCKFD, BUFFER, INT_FLAGS, GIVEN_ADDRESS(dest_addr))
TRANSFER(DATA_MESSAGE(msg, ret), NET, sendmsg, sendmsg, (ssize_t, STATUS), SOCKFD, (const struct msghdr *, msg, SENT_MESSAGE), INT_FLAGS)
TRANSFER(DATA_MESSAGES(msgvec, ret), NET, sendmmsg, sendmmsg, (int, STATUS), SOCKFD, MESSAGES(SENT_VECTOR), INT_FLAGS)
TRANSFER(RECEIVED_DATA, NET, recv, recv, (ssize_t, STATUS), SOCKFD, BUFFER, INT_FLAGS)
TRANSFER(RECEIVED_DATA, NET, recv, __recv_chk, (ssize_t, STATUS), SOCKFD, BUFFER, FORTIFIED_SIZE, INT_FLAGS)
TRANSFER_WITH_SETUP(SAVE_CAPACITY, RECEIVED_DATA, NET, recvfrom, recvfrom, (ssize_t, STATUS), SOCKFD, BUFFER, INT_FLAGS, RETURNED_ADDRESS(src_addr, NAME))
TRANSFER_WITH_SETUP(SAVE_CAPACITY, RECEIVED_DATA, NET, recvfrom, __recvfrom_chk, (ssize_t, STATUS), SOCKFD, BUFFER, FORTIFIED_SIZE, INT_FLAGS, RETURNED_ADDRESS(src_addr, NAME))
TRANSFER_WITH_SETUP(SAVE_NAME_CAPACITY, DATA_MESSAGE(msg, RECEIVED), NET, recvmsg, recvmsg, (ssize_t, STATUS), SOCKFD, (struct msghdr *, msg, RECEIVED_MESSAGE), INT_FLAGS)
TRANSFER_WITH_SETUP(SAVE_LEAST_CAPACITY, DATA_MESSAGES(msgvec, RECEIVED), NET, recvmmsg, recvmmsg, (int, STATUS), SOCKFD, MESSAGES(RECEIVED_VECTOR), INT_FLAGS, (struct timespec *, timeout, TIMESPEC))

#define RESULT_LOOKUP(type) INT("ret", int, ret) ERRNO_IF(ret == EAI_SYSTEM)
#define RESULT_HOST(type) POINTER("ret", ret) INT("h_errno", int, ret ? 0 : h_errno) ERRNO_IF(!ret && h_errno == NETDB_INTERNAL)
#define IN_FIRST_ANSWER IN_SKIP
#define OUT_FIRST_ANSWER(type, name) STRING(#name, \
	ret || !*(name) ? NULL : address_format(ADDRESS_TEXT, (*(name))->ai_addr, (*(name))->ai_addrlen))
#define IN_HOST_NAME IN_SKIP
#define OUT_HOST_NAME(type, name) STRING(#name, ret || !(name) || !hostlen ? NULL : (name))
/* An unknown name gives a result of 0 and no entry. */
#define IN_HOST_ERROR IN_SKIP
#define OUT_HOST_ERROR(type, name) INT("h_errno", int, *result || !(name) ? 0 : *(name))
#define HOST_BUFFERS (void *, entry, SKIP), (char *, buf, SKIP), (size_t, buflen, SKIP), (void **, result, SKIP), (int *, h_errnop, HOST_ERROR)

BLOCKING(NET, getaddrinfo, getaddrinfo, (int, LOOKUP), (const char *, node, TEXT), (const char *, service, TEXT),
	 (const void *, hints, SKIP), (struct addrinfo **, res, FIRST_ANSWER))
BLOCKING(NET, getnameinfo, getnameinfo, (int, LOOKUP), GIVEN_ADDRESS(addr), (char *, host, HOST_NAME),
	 (socklen_t, hostlen, SKIP), (char *, serv, SKIP), (socklen_t, servlen, SKIP), INT_FLAGS)
BLOCKING(NET, gethostbyname, gethostbyname, (void *, HOST), (const char *, name, TEXT))
BLOCKING(NET, gethostbyname_r, gethostbyname_r, (int, ERROR_NUMBER), (const char *, name, TEXT), HOST_BUFFERS)
BLOCKING(NET, gethostbyaddr_r, gethostbyaddr_r, (int, ERROR_NUMBER), (const void *, addr, SKIP), (socklen_t, len, SKIP),
	 (int, type, NUMBER), HOST_BUFFERS)

#define BIND_FIELDS ALL_FIELDS((int, STATUS), SOCKFD, GIVEN_ADDRESS(addr))
#define LISTEN_FIELDS ALL_FIELDS((int, STATUS), SOCKFD, (int, backlog, NUMBER))

DEFINE_SITE(bind_site, "libc:bind", NET, POINT, BIND_FIELDS)
DEFINE_SITE(listen_site, "libc:listen", NET, POINT, LISTEN_FIELDS)

/* clang-format on */

/* These two do their work even while off, for the sake of a later session. */
WRAPPER(int, bind, int sockfd, const struct sockaddr *addr, socklen_t addrlen)
{
	typedef int bind_function(int, const struct sockaddr *, socklen_t);
	static void *cache;
	int ret = ((bind_function *)real_function(&cache, "bind"))(sockfd, addr, addrlen);

	if (ret == 0)
		listeners_note_bind(sockfd, addr, addrlen);
	RECORD(bind_site, BIND_FIELDS);
	return ret;
}

WRAPPER(int, listen, int sockfd, int backlog)
{
	int ret = REAL_FUNCTION(listen)(sockfd, backlog);

	if (ret == 0)
		fd_listens(sockfd);
	RECORD(listen_site, LISTEN_FIELDS);
	return ret;
}
