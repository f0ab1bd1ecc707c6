#include "preload/attach/attachment.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "liblttctf/process/journal.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/thread-list.h"
#include "preload/attach/changes.h"
#include "preload/attach/stand-ins.h"
#include "preload/attach/unseen.h"
#include "preload/base/absolute-path.h"
#include "preload/base/seccomp.h"
#include "preload/call/function.h"
#include "preload/call/libraries.h"
#include "preload/call/start.h"
#include "preload/elf/real-function.h"
#include "preload/image/child-environment.h"
#include "preload/image/modules.h"
#include "preload/image/notices.h"

/* Room for each session, and for the two values that stand for none. */
#define MAX_REQUESTS (LTTCTF_MAX_SESSIONS + 2)

#define DELETED_SUFFIX " (deleted)"

/* The process lock guards it. */
static struct {
	uint64_t requests[MAX_REQUESTS]; /* the sessions that a late shim is there for, or 0 */
	uint64_t calls_request; /* the one that --call is for, or 0 */
	bool has_wrappers;
	bool traces_new;
	bool follows;
	bool is_changing; /* a child that finds this set was forked by another thread meanwhile */
} attachment;

/* From the first change on. It spares a preloaded shim the lock. */
static atomic_bool has_begun;

/* Counts the times that the control file has been replaced. */
static atomic_uint restarts;

/* The sites of a late shim, all of which are its own. Their `unbound` members link them. */
static struct lttctf_site end_of_sites;
static struct lttctf_site *first_site = &end_of_sites;

static bool has_session(uint64_t id)
{
	struct lttctf_session_settings settings;

	if (id == ATTACH_UNTIL_DETACHED)
		return true;
	for (unsigned int session = 0; id && session < LTTCTF_MAX_SESSIONS; session++) {
		lttctf_rules_get_session(lttctf_process.control, session, &settings);
		if (settings.id && (settings.id == id || id == ATTACH_FOR_ANY_SESSION))
			return true;
	}
	return false;
}

static bool is_wanted(void)
{
	const struct lttctf_buffer_header *header = lttctf_process.file->header;

	/* The tool has set the flag before the generation that led here. */
	if (attachment.is_changing || !header ||
	    __atomic_load_n(&header->flags, __ATOMIC_ACQUIRE) & LTTCTF_BUFFER_DETACH)
		return false;
	for (size_t i = 0; i < MAX_REQUESTS; i++) {
		if (has_session(attachment.requests[i]))
			return true;
	}
	return false;
}

static bool are_wrappers_over(void)
{
	return attachment.has_wrappers && !is_wanted();
}

static bool are_calls_over(void)
{
	return attachment.calls_request &&
	       (attachment.is_changing || !has_session(attachment.calls_request));
}

static void end_calls(void)
{
	changes_undo(LAYER_CALLS);
	call_functions_unload();
	attachment.calls_request = 0;
}

static void end_all(void)
{
	attachment.is_changing = true;
	if (attachment.calls_request)
		end_calls();
	changes_undo(LAYER_WRAPPERS);
	child_environment_forget();
	lttctf_journal_close();
	lttctf_process_stop();
	memset(attachment.requests, 0, sizeof(attachment.requests));
	attachment.has_wrappers = false;
	attachment.is_changing = false;
}

static void end_what_is_over(void)
{
	if (are_wrappers_over())
		end_all();
	else if (are_calls_over())
		end_calls();
	attachment.is_changing = false;
}

static void list_site(struct lttctf_site *site)
{
	if (site->unbound != UINT64_MAX)
		return;
	/* Inverted, since a thread may yet compare it with a state, which it must not equal. */
	__atomic_store_n(&site->unbound, ~(uintptr_t)first_site, __ATOMIC_RELAXED);
	first_site = site;
}

/* With no system call, for a program whose own seccomp filter might kill it for one. */
static void turn_off(struct lttctf_site *site)
{
	const _Atomic uint64_t *generation = &lttctf_process.control->header.generation;

	__atomic_store_n(&site->generation_offset, (uintptr_t)generation - (uintptr_t)site,
			 __ATOMIC_RELAXED);
	__atomic_store_n(&site->state, *generation, __ATOMIC_RELAXED);
}

/* A forked child that is not set up yet must not write to its parent's journal. */
static void repair_slots(void)
{
	if (changes_repair() && lttctf_fork_page.epoch)
		notice_add(&lttctf_process.identity,
			   "made its first call of a function just as it was attached to, so some "
			   "early calls of that function are not in the trace");
}

/* Returns whether the site is to be matched against the rules. */
static __attribute__((noinline)) bool review(struct lttctf_site *site)
{
	struct lttctf_lock_guard guard;
	bool may_match = true;

	if (!lttctf_lock(&guard))
		return false;
	if (shim_is_late())
		list_site(site);
	if (lttctf_vfork_depth) {
		/* The site stays stale, so that the parent comes here too. */
		may_match = !are_wrappers_over();
	} else if (seccomp_allows_basic_calls()) {
		end_what_is_over();
		repair_slots();
	} else if (are_wrappers_over()) {
		child_environment_forget();
		turn_off(site);
		may_match = false;
	}
	lttctf_unlock(&guard);
	return may_match;
}

int attachment_refresh_site(struct lttctf_site *site, int (*match)(struct lttctf_site *site))
{
	unsigned int seen;
	int is_on;

	do {
		seen = restarts;
		is_on = (!(has_begun || shim_is_late()) || review(site)) && match(site);
		/* Pairs with make_sites_stale(): it sees the site's state, or we see its count. */
		atomic_thread_fence(memory_order_seq_cst);
	} while (seen != restarts);
	return is_on;
}

void attachment_before_child(void)
{
	if (attachment.has_wrappers && !attachment.follows)
		end_all();
	else
		end_what_is_over();
}

/* The generations of two control files may be equal. */
static void make_sites_stale(struct lttctf_control *old)
{
	/* Pairs with the fence in attachment_refresh_site(). */
	restarts++;
	for (struct lttctf_site *site = first_site; site != &end_of_sites;
	     site = (struct lttctf_site *)~site->unbound)
		__atomic_store_n(&site->state, LTTCTF_STOPPED_GENERATION, __ATOMIC_RELAXED);
	if (old == lttctf_process.control)
		return;
	if (!old)
		__atomic_store_n(&lttctf_process.idle_generation, LTTCTF_STOPPED_GENERATION,
				 __ATOMIC_RELAXED);
	else if (old->header.generation == LTTCTF_STOPPED_GENERATION)
		old->header.generation -= LTTCTF_GENERATION_STEP;
}

/* The process keeps no descriptor, and may have lost its way to the path. So /proc is asked first.
 */
static bool is_control_deleted(void)
{
	static char path[PATH_TEXT_SIZE];
	uintptr_t start = (uintptr_t)lttctf_process.control;
	size_t length = path_of_mapping(path, start, start + LTTCTF_WINDOW);

	if (length >= strlen(DELETED_SUFFIX))
		return strcmp(path + length - strlen(DELETED_SUFFIX), DELETED_SUFFIX) == 0;
	return !lttctf_rules_has_sessions(lttctf_process.control) &&
	       !lttctf_process_uses_rundir(lttctf_process.settings.rundir);
}

/* Returns 0 if it has started the runtime, and -EALREADY if that was not needed. */
static int start_runtime(void)
{
	struct lttctf_control *old = lttctf_process.control;
	int result;

	if (old && !lttctf_process.is_stopped && !is_control_deleted())
		return lttctf_process_uses_rundir(lttctf_setting(LTTCTF_RUNDIR_VARIABLE)) ?
			       -EALREADY :
			       -EBUSY;
	end_all();
	attachment.is_changing = true;
	attachment.has_wrappers = shim_is_late();
	attachment.follows = false;
	attachment.traces_new = false;
	/* The sites of the program's own tracepoints use a preloaded shim, and cannot be listed. */
	result = lttctf_process_restart(shim_is_late());
	make_sites_stale(old);
	if (result < 0)
		end_all();
	return result;
}

static void add_request(uint64_t session_id)
{
	size_t chosen = 0;

	for (size_t i = 0; i < MAX_REQUESTS; i++) {
		if (attachment.requests[i] == session_id)
			return;
		if (!has_session(attachment.requests[i]))
			chosen = i;
	}
	attachment.requests[chosen] = session_id;
	if (session_id != ATTACH_UNTIL_DETACHED)
		return;
	lttctf_process.stays_attached = true;
	/* A child that has no file of its own must not speak for its parent. */
	if (lttctf_process.file->header && !lttctf_process.identity.process_key)
		__atomic_fetch_or(&lttctf_process.file->header->flags, LTTCTF_BUFFER_STAYS_ATTACHED,
				  __ATOMIC_RELAXED);
}

static void add_wrappers(uint64_t session_id)
{
	add_request(session_id);
	attachment.follows |= child_environment_follows();
	/* A later session may want the allocations, and there will be no second chance. */
	attachment.traces_new |= session_id == ATTACH_UNTIL_DETACHED || allocations_are_recorded();
	stand_ins_add_wrappers(NULL, attachment.traces_new);
}

static void add_calls(uint64_t session_id, bool has_libraries)
{
	attachment.calls_request = session_id;
	if (call_functions_load() && has_libraries) {
		stand_ins_add_closures(NULL);
		return;
	}
	call_functions_report_all(LTTCTF_CALL_NO_LIBRARY);
	end_calls();
}

static int begin_locked(uint64_t session_id, bool has_calls, bool has_libraries)
{
	int result;

	end_what_is_over();
	result = start_runtime();
	if (result < 0 && result != -EALREADY)
		return result;
	if (!has_session(session_id)) {
		end_what_is_over();
		return -ESRCH;
	}
	if (has_calls && (attachment.calls_request || call_was_bound_at_start()))
		return attachment.calls_request == session_id ? result : -EADDRINUSE;
	attachment.is_changing = true;
	has_begun = true;
	unseen_forget();
	if (result == 0)
		seccomp_read_setting();
	else if (child_environment_follows() &&
		 (!child_environment_has_shim() || (has_calls && lttctf_setting("LD_PRELOAD"))))
		child_environment_init();
	if (shim_is_late())
		add_wrappers(session_id);
	if (has_calls)
		add_calls(session_id, has_libraries);
	return result;
}

int attachment_begin(uint64_t session_id)
{
	bool has_calls = lttctf_setting(LTTCTF_CALLS_VARIABLE) != NULL;
	/* This allocates memory, which a thread that waits for the process lock may have locked. */
	bool has_libraries = has_calls && call_libraries_load();
	struct lttctf_lock_guard guard;
	int result;

	if (!lttctf_process_lock(&guard))
		return -EDEADLK;
	result = begin_locked(session_id, has_calls, has_libraries);
	attachment.is_changing = false;
	lttctf_unlock(&guard);
	return result;
}

void attachment_on_module_init(void *address)
{
	struct lttctf_lock_guard guard;
	struct dl_find_object found;

	if (!has_begun || _dl_find_object(address, &found) < 0)
		return;
	if (shim_is_late())
		modules_on_init(address);
	if (!lttctf_process_lock(&guard))
		return;
	if (seccomp_allows_basic_calls())
		end_what_is_over();
	if (attachment.has_wrappers)
		stand_ins_add_wrappers(found.dlfo_link_map, attachment.traces_new);
	if (attachment.calls_request)
		stand_ins_add_closures(found.dlfo_link_map);
	lttctf_unlock(&guard);
}
