#include "tools/http/server.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <sys/random.h>
#include <unistd.h>

#include "tools/common/library.h"
#include "tools/common/units.h"

#define MAX_CONNECTIONS 64U
#define IDLE_SECONDS 30U
#define MHD(function) FROM(HTTP, MHD_##function)

/* Returns the host for the caller to free, or NULL. An IPv6 address is in brackets. */
static char *split_address(const char *address, uint64_t *port)
{
	const char *colon = strrchr(address, ':');
	size_t length = colon ? (size_t)(colon - address) : 0;

	if (!length || !parse_count(colon + 1, UINT16_MAX, port))
		return NULL;
	if (length > 2 && address[0] == '[' && colon[-1] == ']')
		return must_have(strndup(address + 1, length - 2));
	return memchr(address, ':', length) ? NULL : must_have(strndup(address, length));
}

static int open_socket(const struct addrinfo *place)
{
	int fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int error;

	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (place->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 1 }, sizeof(int));
	if (bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
		return fd;
	error = errno;
	close(fd);
	return -error;
}

static char *url_of(int fd)
{
	struct sockaddr_storage own = { 0 };
	socklen_t size = sizeof(own);
	char host[NI_MAXHOST] = "";
	char port[NI_MAXSERV] = "";

	getsockname(fd, (struct sockaddr *)&own, &size);
	getnameinfo((struct sockaddr *)&own, size, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	return xformat(own.ss_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host, port);
}

char *http_listen(struct http_server *server, const char *address)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	struct addrinfo *places;
	char service[NI_MAXSERV];
	uint64_t port = 0;
	char *host = split_address(address, &port);
	int error;

	if (!host)
		return xformat("\"%s\" is no address to listen at; give HOST:PORT, as in "
			       "127.0.0.1:9464 or [::1]:9464",
			       address);
	snprintf(service, sizeof(service), "%u", (unsigned int)port);
	error = getaddrinfo(host, service, &hints, &places);
	free(host);
	if (error)
		return xformat("cannot listen at %s: %s; give an address of this machine", address,
			       gai_strerror(error));
	server->socket = -EADDRNOTAVAIL;
	for (const struct addrinfo *place = places;
	     place && (server->socket == -EADDRNOTAVAIL || server->socket == -EAFNOSUPPORT);
	     place = place->ai_next)
		server->socket = open_socket(place);
	freeaddrinfo(places);
	if (server->socket < 0)
		return xformat("cannot listen at %s: %s; choose another address or port", address,
			       strerror(-server->socket));
	server->url = url_of(server->socket);
	return library_load(LIBRARY_HTTP) ? xstrdup(library_load(LIBRARY_HTTP)) : NULL;
}

char *http_make_private(struct http_server *server)
{
	uint64_t bits[2];

	if (getrandom(bits, sizeof(bits), 0) != sizeof(bits))
		return xformat("cannot make a secret: %s", strerror(errno));
	snprintf(server->secret, sizeof(server->secret), "/%016jx%016jx", (uintmax_t)bits[0],
		 (uintmax_t)bits[1]);
	return NULL;
}

/* A site that points its own name at this machine sends that name. A tunnel may change the port. */
static bool names_loopback(const char *host)
{
	size_t length = strcspn(host, ":");

	return length == strlen("localhost") && (strncasecmp(host, "localhost", length) == 0 ||
						 strncmp(host, "127.0.0.1", length) == 0);
}

/* The time that it takes does not tell how much of a guess was right. */
static bool is_admitted(const struct http_server *server, struct MHD_Connection *connection,
			const char *path)
{
	const char *host =
		MHD(lookup_connection_value)(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);
	size_t length = strlen(server->secret);
	volatile unsigned char difference = 0;

	if (!length)
		return true;
	if (!host || !names_loopback(host) || strlen(path) < length)
		return false;
	for (size_t i = 0; i < length; i++)
		difference |= path[i] ^ server->secret[i];
	return !difference;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **state)
{
	const struct http_server *server = context;
	bool is_allowed = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
	unsigned int status = MHD_HTTP_METHOD_NOT_ALLOWED;
	struct MHD_Response *response;
	struct buffer body = { 0 };
	enum MHD_Result result;
	const char *type = NULL;

	(void)version, (void)upload;
	/* An answer before the whole request has been read would close the connection. */
	if (is_allowed && (!*state || *upload_size)) {
		*state = connection;
		*upload_size = 0;
		return MHD_YES;
	}
	if (!is_allowed) {
		buffer_add_text(&body, "Use GET.\n");
	} else if (!is_admitted(server, connection, path)) {
		status = MHD_HTTP_FORBIDDEN;
		buffer_add_text(&body, "Open the whole address that lttctf printed.\n");
	} else {
		type = server->handler(server->context, path + strlen(server->secret), &body);
		status = type ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND;
		buffer_add_text(&body, type ? "" : "There is no such page.\n");
	}
	response = must_have(
		MHD(create_response_from_buffer)(body.size, body.data, MHD_RESPMEM_MUST_FREE));
	MHD(add_response_header)(response, MHD_HTTP_HEADER_CONTENT_TYPE, type ?: "text/plain");
	MHD(add_response_header)(response, "X-Content-Type-Options", "nosniff");
	MHD(add_response_header)(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
	if (!is_allowed)
		MHD(add_response_header)(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD(queue_response)(connection, status, response);
	MHD(destroy_response)(response);
	return result;
}

char *http_start(struct http_server *server)
{
	server->daemon = MHD(start_daemon)(
		MHD_USE_EPOLL, 0, NULL, NULL, answer, server, MHD_OPTION_LISTEN_SOCKET,
		server->socket, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
	if (!server->daemon)
		return xformat("cannot serve %s: %s; check ulimit -n", server->url,
			       strerror(errno));
	server->fd = MHD(get_daemon_info)(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	return NULL;
}

void http_serve(struct http_server *server)
{
	MHD_UNSIGNED_LONG_LONG timeout_ms;

	/* A timeout of 0 means that work is left of which the descriptor will not tell. */
	for (unsigned int round = 0; round < MAX_CONNECTIONS; round++) {
		MHD(run)(server->daemon);
		if (MHD(get_timeout)(server->daemon, &timeout_ms) != MHD_YES || timeout_ms)
			break;
	}
}

void http_close(struct http_server *server)
{
	if (server->daemon)
		MHD(stop_daemon)(server->daemon);
	else if (server->url)
		close(server->socket);
	free(server->url);
}
