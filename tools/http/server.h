/*
 * Answers GET requests through libmicrohttpd, which is loaded at first use. It has no thread and
 * never blocks, so a slow client holds nothing up.
 */
#ifndef LTTCTF_HTTP_SERVER_H
#define LTTCTF_HTTP_SERVER_H

#include "tools/common/buffer.h"

/* Fills the body and returns its type, or returns NULL if there is no such page. */
typedef const char *http_handler(void *context, const char *path, struct buffer *body);

/* Starts with its first two members, and must not move. */
struct http_server {
	http_handler *handler;
	void *context;
	int socket;
	char *url; /* http://HOST:PORT, with the port that it got */
	char secret[34]; /* a slash and 128 bits in hexadecimal; or empty */
	struct MHD_Daemon *daemon;
	int fd; /* it is readable when there is work */
};

/*
 * These return NULL, or a message for the caller to free. The first listens at HOST:PORT and
 * nowhere else. A process that is forked between the two need only close `socket`.
 */
char *http_listen(struct http_server *server, const char *address);
char *http_start(struct http_server *server);

/*
 * For a server on 127.0.0.1, which any user can connect to. Each path must then start with
 * `secret`, which the handler does not see. Returns NULL, or a message for the caller to free.
 */
char *http_make_private(struct http_server *server);

/* Call it when `fd` is readable, and at least once a second. */
void http_serve(struct http_server *server);

void http_close(struct http_server *server);

#endif
