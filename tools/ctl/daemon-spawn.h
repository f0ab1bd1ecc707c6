/* Starts lttctf-sessiond. Each returns a socket to it, or -1 once the failure has been explained.
 */
#ifndef LTTCTF_CTL_DAEMON_SPAWN_H
#define LTTCTF_CTL_DAEMON_SPAWN_H

#include <sys/types.h>

int daemon_spawn_private(const char *rundir, char **environment, pid_t *pid);
int daemon_spawn_detached(const char *rundir);

/* The environment as it is now, whatever setenv() does later. The caller frees the array. */
char **environment_copy(void);

#endif
