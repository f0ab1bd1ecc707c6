/*
 * Keeps a program traced when it leaves root. Root's runtime directory is closed to the new user,
 * so the program makes a guest directory (guest.h) while it still can, and then moves there.
 */
#ifndef LTTCTF_PRELOAD_IMAGE_USER_CHANGE_H
#define LTTCTF_PRELOAD_IMAGE_USER_CHANGE_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Call it before the real uid is set. `is_final` says that the other two are set to the same. If it
 * returns true and the change succeeds, call user_change_finish().
 */
bool user_change_prepare(uid_t uid, bool is_final);
void user_change_finish(void);

/* The runtime directory for a program that is executed now. */
const char *user_change_rundir(void);

/* Returns what such a program should get in place of this entry of the environment. */
char *user_change_entry(char *entry);

#endif
