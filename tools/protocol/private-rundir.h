/*
 * A runtime directory for one recording. It lies one level down in a fresh directory: a traced
 * process makes a missing runtime directory but not its parent, so descendants that outlive the
 * recording leave nothing behind.
 */
#ifndef LTTCTF_PROTOCOL_PRIVATE_RUNDIR_H
#define LTTCTF_PROTOCOL_PRIVATE_RUNDIR_H

#include "tools/common/pairs.h"

/* Returns its absolute path, or NULL and a message in `error`. Either is the caller's to free. */
char *private_rundir_make(char **error);

/* Whether the process that made it still runs. It is false for any other directory. */
bool private_rundir_is_in_use(const char *path);

/* Notes that this process shares it, if it is a private one, until the process ends. */
void private_rundir_visit(const char *path);

/*
 * Whether its commands have gone, as when they were killed, and its daemon is yet to remove it. The
 * process that made it must not ask, which would drop its lock.
 */
bool private_rundir_is_ending(const char *path);

/* Adds the paths of the private directories in `base`. NULL means where new ones are made. */
void private_rundir_find_all(const char *base, struct pairs *paths);

/* It ignores a directory that private_rundir_make() did not make. */
void private_rundir_remove(const char *path);

#endif
