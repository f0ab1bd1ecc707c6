#include "liblttctf/process/init.h"

#include <pthread.h>

#include "liblttctf/process/primary-runtime.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/shim-hooks.h"
#include "liblttctf/process/thread-list.h"
#include "liblttctf/shared/lineage.h"
#include "liblttctf/shared/sys.h"

/* Defined here, so that a static link, which needs this symbol, pulls in the constructor too. */
const char lttctf_runtime_identity;

static void in_forked_child(void)
{
	const struct lttctf_thread *thread = lttctf_this_thread;
	int32_t pid = (int32_t)lttctf_sys(SYS_getpid);
	struct lttctf_lock_guard guard;

	lttctf_lineage_add(pid);
	/* Skip this if an earlier fork handler has emitted, and so set the child up already. */
	if (lttctf_process.identity.pid != pid)
		lttctf_fork_page_wipe();
	/* The rest of the setup waits for an event, but the clock may be read before that. */
	lttctf_process_align_clock();
	/* If a signal handler forked, the interrupted write must not reach the parent's ring. */
	if (thread && lttctf_thread_is_writing(thread) && lttctf_process_lock(&guard))
		lttctf_unlock(&guard);
}

void lttctf_watch_forks(void)
{
	pthread_atfork(NULL, NULL, in_forked_child);
}

/* The buffer file is made now, while the process still has its rights and its file system. */
__attribute__((constructor(101))) static void start_at_load(void)
{
	if (lttctf_other_primary() || (&lttctf_shim_hooks && lttctf_shim_hooks.is_late()))
		return;
	lttctf_process_start();
	lttctf_watch_forks();
}

__attribute__((destructor)) static void mark_exiting(void)
{
	lttctf_threads_set_exiting(true);
}
