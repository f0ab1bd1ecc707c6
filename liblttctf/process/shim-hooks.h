/* Hooks into the shim, which preload/process-info.c defines. Other runtimes have none. */
#ifndef LTTCTF_PROCESS_SHIM_HOOKS_H
#define LTTCTF_PROCESS_SHIM_HOOKS_H

#include <lttctf/abi.h>

#include "liblttctf/process/thread-list.h"

enum lttctf_process_origin {
	LTTCTF_ORIGIN_EXEC,
	LTTCTF_ORIGIN_FORK,
	LTTCTF_ORIGIN_VFORK,
	LTTCTF_ORIGIN_ATTACH,
};

struct lttctf_shim_hooks {
	/* Journals a process that is about to get a trace. The process lock is held. */
	void (*record_process)(const struct lttctf_owner *process,
			       enum lttctf_process_origin origin);
	/* Returns the id of the caller's stack, or 0. */
	uint32_t (*capture_stack)(struct lttctf_thread *thread, unsigned int level,
				  unsigned int depth);
	/* Whether dlopen() loaded the shim, which then waits for lttctf_attach(). */
	bool (*is_late)(void);
	/* Stands around each match of a site, which is when an attachment can find that it is over.
	 */
	int (*refresh_site)(struct lttctf_site *site, int (*match)(struct lttctf_site *site));
	/* A forked child is about to be set up. The process lock is held. It may stop the runtime.
	 */
	void (*before_child)(void);
};

extern const struct lttctf_shim_hooks lttctf_shim_hooks __attribute__((weak, visibility("hidden")));

#endif
