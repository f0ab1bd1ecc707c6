#include "preload/function/backtrace.h"

#include <execinfo.h>
#include <string.h>

#include "liblttctf/buffer/lock.h"
#include "liblttctf/shared/sys.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/patch.h"
#include "preload/elf/real-function.h"
#include "preload/elf/segments.h"
#include "preload/patch/origin.h"

#define FRAMES_ON_STACK 128
/* This function's, and those of a sanitizer or of a hook that a signal has interrupted. */
#define SPARE_FRAMES 8

static __attribute__((noinline)) int backtrace_without_stubs(void **buffer, int size)
{
	/* Each frame may have a stub's above it. */
	size_t room = 2 * (size_t)(size > 0 ? size : 0) + SPARE_FRAMES;
	void *own[FRAMES_ON_STACK];
	void **frames = room > FRAMES_ON_STACK ? lttctf_map_private(room * sizeof(*frames)) : own;
	int found;
	int count = 0;
	int at = 0;

	if (!frames) {
		frames = own;
		room = FRAMES_ON_STACK;
	}
	found = REAL_FUNCTION(backtrace)(frames, room > INT32_MAX ? INT32_MAX : (int)room);
	while (at < found && frames[at] != __builtin_return_address(0))
		at++;
	for (at = at < found ? at : 0; at < found && count < size; at++) {
		if (!stub_library_holds((uintptr_t)frames[at]))
			buffer[count++] = frames[at];
	}
	if (frames != own)
		lttctf_unmap(frames, room * sizeof(*frames), false);
	return count;
}

static void redirect(const struct dl_phdr_info *module, const char *name, void *const *slot)
{
	if (strcmp(name, "backtrace") == 0)
		patch_word(module, slot, (uintptr_t)*slot, (uintptr_t)backtrace_without_stubs);
}

/* Exporting it would add a wrapper to programs that have no stubs. */
void backtrace_redirect(const struct dl_phdr_info *module)
{
	struct link_map map = segments_link_map(module);
	struct lttctf_lock_guard guard;

	if (!dynsym_imports(&map, "backtrace") || !lttctf_lock(&guard))
		return;
	patch_for_each_reference(module, redirect);
	patch_finish();
	lttctf_unlock(&guard);
}
