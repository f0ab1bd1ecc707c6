/*
 * A server with a thread for each client. It answers each line with its number of words, and stops
 * at the line "quit".
 *
 *	cc server.c -o server -pthread $(pkg-config --cflags --libs lttctf)
 *	lttctf record -e 'server:*' -- ./server 7000
 */
#include <arpa/inet.h>
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

enum outcome { HUNG_UP, QUIT, FAILED };

static int listener;

static unsigned int count_words(const char *line)
{
	unsigned int words = 0;

	for (const char *at = line; *at; at++)
		words += !isspace((unsigned char)*at) &&
			 (at == line || isspace((unsigned char)at[-1]));
	return words;
}

static int answer(int client, const char *line)
{
	TRACEPOINT_SPAN(server, request, client, line); /* ends when the function returns */
	unsigned int words = count_words(line);

	TRACEPOINT(server, reply, client, words);
	return dprintf(client, "%u\n", words);
}

static enum outcome converse(int client, FILE *input)
{
	char line[1024];

	while (fgets(line, sizeof(line), input)) {
		line[strcspn(line, "\r\n")] = '\0';
		if (strcmp(line, "quit") == 0)
			return QUIT;
		if (answer(client, line) < 0) {
			TRACEPOINT_LEVEL(WARNING, server, write_failed, client, errno);
			return FAILED;
		}
	}
	return HUNG_UP;
}

static void *serve(void *argument)
{
	int client = (int)(intptr_t)argument;
	FILE *input = fdopen(client, "r");
	enum outcome outcome = input ? converse(client, input) : FAILED;

	TRACEPOINT(server, closed, client, LTTCTF_ENUM(outcome, outcome, HUNG_UP, QUIT, FAILED));
	if (input)
		fclose(input);
	else
		close(client);
	if (outcome == QUIT)
		shutdown(listener, SHUT_RDWR);
	return NULL;
}

static void listen_on(int port)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(port),
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);

	listener = socket(AF_INET, SOCK_STREAM, 0);
	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (bind(listener, (struct sockaddr *)&address, size) || listen(listener, SOMAXCONN) ||
	    getsockname(listener, (struct sockaddr *)&address, &size))
		err(EXIT_FAILURE, "cannot listen on port %d", port);
	printf("listening on port %d\n", ntohs(address.sin_port));
	fflush(stdout);
}

int main(int argc, char **argv)
{
	struct sockaddr_in peer;
	socklen_t size = sizeof(peer);
	pthread_t thread;
	int client;

	signal(SIGPIPE, SIG_IGN);
	listen_on(argc > 1 ? atoi(argv[1]) : 0);
	while ((client = accept(listener, (struct sockaddr *)&peer, &size)) >= 0) {
		TRACEPOINT(server, accepted, client,
			   LTTCTF_STRUCT(peer, LTTCTF_ARRAY(host, (uint8_t *)&peer.sin_addr, 4),
					 LTTCTF_NET(port, peer.sin_port)));
		if (pthread_create(&thread, NULL, serve, (void *)(intptr_t)client) == 0)
			pthread_detach(thread);
		else
			close(client);
	}
	return EXIT_SUCCESS;
}
