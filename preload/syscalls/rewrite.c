#include "preload/syscalls/rewrite.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

#include "liblttctf/process/journal.h"
#include "liblttctf/process/process.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"
#include "liblttctf/shared/syscalls/way.h"
#include "preload/base/seccomp.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/libc-direct.h"
#include "preload/event/event.h"
#include "preload/image/notices.h"
#include "preload/patch/decode.h"
#include "preload/syscalls/cache.h"
#include "preload/syscalls/events.h"

#define WAY_OUT "; --syscalls-by outside records them"
#define LONGEST_NAME 100

DEFINE_SITE(rewritten_site, LTTCTF_EVENT_REWRITTEN, JOURNAL, POINT, INT("sites", uint32_t, sites))

/* Of the module that is being patched. */
static struct site_list *list;
static bool has_given_up;

static void tell_of_module(const struct patch_module *module, const char *reason, bool with_place)
{
	const char *name = lttctf_rundir_name(module->path);
	char buffer[LONGEST_NAME + 300];
	struct lttctf_string_builder text = lttctf_string_start(buffer, sizeof(buffer));

	lttctf_string_add(&text, "may make system calls that are not recorded, in ");
	lttctf_string_add(&text,
			  strlen(name) > LONGEST_NAME ? name + strlen(name) - LONGEST_NAME : name);
	if (with_place) {
		lttctf_string_add(&text, " at 0x");
		lttctf_string_add_number(&text, list->first_missed, 16);
	}
	if (with_place && list->missed > 1) {
		lttctf_string_add(&text, " and ");
		lttctf_string_add_number(&text, list->missed - 1, 10);
		lttctf_string_add(&text, list->missed > 2 ? " more places" : " more place");
	}
	lttctf_string_add(&text, ", because ");
	lttctf_string_add(&text, reason);
	lttctf_string_add(&text, WAY_OUT);
	notice_tell(buffer);
}

static const char *why_not_at_all(void)
{
#define NOT_RECORDED(reason) reason ", so its system calls are not recorded" WAY_OUT
	if (module_is_go(_r_debug.r_map))
		return NOT_RECORDED("is a Go program, whose code cannot be rewritten");
	if (!__libc_single_threaded)
		return NOT_RECORDED("had threads before its code could be rewritten");
	list = lttctf_map_private(sizeof(*list));
	if (!list || !syscall_events_enable())
		return NOT_RECORDED("had no memory for rewriting its code");
	return NULL;
}

static bool start(void)
{
	const char *refusal;

	if (!syscall_events_are_wanted())
		return false;
	refusal = why_not_at_all();
	if (refusal)
		notice_tell(refusal);
	return !refusal;
}

static void patch_from_cache(struct patch_module *module)
{
	for (uint32_t i = 0; i < list->count; i++) {
		const struct syscall_site *site = &list->sites[i];

		if (module->may_be_running || !site_patch(site, module))
			site_list_miss(list, module,
				       module->range.start + site->start + site->syscall_at);
	}
}

static void patch(struct patch_module *module)
{
	struct site_cache cache = { -1, 0 };

	list->count = list->missed = 0;
	if (has_given_up)
		return;
	/* The stack of a goroutine has no room for the hook. */
	if (module_is_go(module->object)) {
		tell_of_module(module, "it is Go code", false);
		return;
	}
	if (seccomp_allows_basic_calls())
		cache = site_cache_open(module);
	if (site_cache_load(&cache, module, list))
		patch_from_cache(module);
	else if (search_and_patch(module, list))
		site_cache_store(&cache, list);
	site_cache_close(&cache);
}

/* A tracer outside the process stops at these signs, so that no call is recorded twice. */
static void begin_recording(uint32_t sites)
{
	long fd = lttctf_sys(SYS_memfd_create, LTTCTF_SYSCALLS_MAPPING, MFD_CLOEXEC);
	struct lttctf_lock_guard guard;

	if (fd >= 0) {
		lttctf_map_shared((int)fd, 0, 1, PROT_NONE);
		lttctf_sys(SYS_close, fd);
	}
	lttctf_sys(SYS_futex, &sites, FUTEX_WAKE_PRIVATE, 0, NULL, NULL, LTTCTF_SYSCALLS_REWRITTEN);
	if (!lttctf_process_lock(&guard))
		return;
	lttctf_journal_add(&lttctf_process.identity, rewritten_site(),
			   SLOTS(INT("sites", uint32_t, sites)));
	lttctf_unlock(&guard);
}

static void finish(struct patch_module *module, bool is_written)
{
	bool is_libc = dynsym_is_libc(module->object);

	if (list->count && !is_written) {
		has_given_up = is_libc;
		if (is_libc)
			notice_tell(NOT_RECORDED("may not change its own code"));
		else
			tell_of_module(module, "its code may not be changed", false);
		return;
	}
	if (list->count)
		libc_direct_avoid_vectors();
	if (list->count && is_libc)
		begin_recording(list->count);
	if (!list->missed)
		return;
	tell_of_module(module,
		       module->may_be_running ? "another thread may have been running its code" :
		       !patch_decoder_load()  ? "libZydis could not be loaded" :
						"the code there cannot be rewritten safely",
		       true);
}

const struct patcher syscalls_patcher = { start, patch, finish };
