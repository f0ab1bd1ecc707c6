/* Starts a daemon of our own and talks to it. A failure has been explained to the user. */
#ifndef LTTCTF_CTL_DAEMON_CLIENT_H
#define LTTCTF_CTL_DAEMON_CLIENT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct session_totals {
	bool are_known;
	uint64_t processes;
	uint64_t events;
	uint64_t lost;
	uint64_t overwritten;
	uint64_t bytes;
};

struct daemon_client {
	pid_t pid;
	int socket;
	struct session_totals totals; /* filled in by the answer to `finish` */
};

bool daemon_client_start(struct daemon_client *client, const char *executable, const char *rundir);

/* Passes on the daemon's notices while it waits for the answer. */
bool daemon_client_request(struct daemon_client *client, const char *name, const char *value);

/* Returns once the daemon has exited. */
void daemon_client_stop(struct daemon_client *client);

#endif
