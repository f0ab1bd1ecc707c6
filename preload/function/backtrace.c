#include "preload/function/backtrace.h"

#include <execinfo.h>

#include "liblttctf/shared/sys.h"
#include "preload/elf/real-function.h"
#include "preload/patch/import.h"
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

void backtrace_redirect(const struct patch_module *module)
{
	patch_import(module, "backtrace", (uintptr_t)backtrace_without_stubs);
}
