/* Tells the user which calls an attachment cannot see. Callers hold the process lock. */
#ifndef LTTCTF_PRELOAD_ATTACH_UNSEEN_H
#define LTTCTF_PRELOAD_ATTACH_UNSEEN_H

#include <link.h>

/* The object may call the function by a way that was not redirected. */
void unseen_add(const struct link_map *object, const char *name);

/* The same for one that the shim wraps. It counts only if a session wants its events. */
void unseen_add_wrapped(const struct link_map *object, const char *name);

/* Writes one notice about the functions that are new since the last. */
void unseen_report(void);

void unseen_forget(void);

#endif
