/*
 * An attachment: the time for which a process is traced at the request of lttctf_attach(). It has
 * no thread or signal, so it finds that it is over when one of its sites is next refreshed, and
 * then undoes its changes. A preloaded shim has only those for --call to undo.
 */
#ifndef LTTCTF_PRELOAD_ATTACH_ATTACHMENT_H
#define LTTCTF_PRELOAD_ATTACH_ATTACHMENT_H

#include <lttctf/abi.h>

/* In place of a session's id: as long as there is any session, and until it is detached. */
#define ATTACH_FOR_ANY_SESSION UINT64_MAX
#define ATTACH_UNTIL_DETACHED (UINT64_MAX - 1)

/* Uses the present settings, and needs the loader's lock. See attach-entry.h for the result. */
int attachment_begin(uint64_t session_id);

/* The object that holds this address is about to run its constructors. */
void attachment_on_module_init(void *address);

/* For shim-hooks.h. */
int attachment_refresh_site(struct lttctf_site *site, int (*match)(struct lttctf_site *site));
void attachment_before_child(void);

#endif
