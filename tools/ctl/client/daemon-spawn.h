/* Starts lttctf-sessiond. Each returns a socket to it, or -1 once it has said why not. */
#ifndef LTTCTF_CTL_CLIENT_DAEMON_SPAWN_H
#define LTTCTF_CTL_CLIENT_DAEMON_SPAWN_H

#include <stdbool.h>
#include <sys/types.h>

int daemon_spawn_private(const char *rundir, char **environment, pid_t *pid);
int daemon_spawn_detached(const char *rundir, bool is_on_demand);

#endif
