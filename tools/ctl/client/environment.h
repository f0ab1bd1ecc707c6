/* Sets this process's environment so that the programs it starts are traced. */
#ifndef LTTCTF_CTL_CLIENT_ENVIRONMENT_H
#define LTTCTF_CTL_CLIENT_ENVIRONMENT_H

#include <stdbool.h>

/* The loader splits LD_PRELOAD at the first two and expands the third, and has no escape. */
#define LOADER_SPECIALS " :$"

/* A failure has been explained to the user. */
bool environment_add_shim(const char *shim, const char *rundir, bool no_follow);

/* The environment as it is now, whatever setenv() does later. The caller frees the array. */
char **environment_copy(void);

#endif
