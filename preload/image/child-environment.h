/*
 * Keeps the shim in the environment of the programs that this one starts. It uses no heap, since
 * its caller may be a vfork() child or a signal handler.
 */
#ifndef LTTCTF_PRELOAD_IMAGE_CHILD_ENVIRONMENT_H
#define LTTCTF_PRELOAD_IMAGE_CHILD_ENVIRONMENT_H

#include <stdbool.h>

#include "liblttctf/shared/layout.h"

/* Saves our variables and libraries, as the program's start or an attach has given them. */
void child_environment_init(void);
void child_environment_forget(void);

/* False if the settings say that children are to be left alone. */
bool child_environment_follows(void);

/* False where children are not meant to get the shim, or this process cannot be traced. */
bool child_environment_has_shim(void);

typedef long exec_action(char *const *environment, enum lttctf_exec_state state, void *context);

/*
 * Calls the action with the environment, or with a copy to which our missing entries are added. If
 * the new program could not open the shim, the copy omits it, or the loader would complain.
 */
long child_environment_call(char *const *environment, exec_action *action, void *context);

/* Call these in the parent, with signals blocked, to free a copy that the child executed with. */
void child_environment_before_vfork(void);
void child_environment_after_vfork(void);

#endif
