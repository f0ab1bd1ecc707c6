#include "preload/image/notices.h"

#include <string.h>

#include "liblttctf/process/journal.h"
#include "liblttctf/process/process.h"
#include "liblttctf/shared/go-notice.h"
#include "liblttctf/shared/rules.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/segments.h"
#include "preload/event/heap.h"
#include "preload/event/wrap.h"

DEFINE_SITE(notice_site, LTTCTF_EVENT_NOTICE, JOURNAL, POINT, STRING("text", text))

void notice_add(const struct lttctf_owner *process, const char *text)
{
	lttctf_journal_add(process, notice_site(), SLOTS(STRING("text", text)));
}

void notice_tell(const char *text)
{
	struct lttctf_lock_guard guard;

	if (!lttctf_process_lock(&guard))
		return;
	notice_add(&lttctf_process.identity, text);
	lttctf_unlock(&guard);
}

/* Go's own linker starts the data with this. Any other is used with cgo, which has an export. */
bool module_is_go(const struct link_map *program)
{
	static const char build_info[] = "\xff Go buildinf:";
	struct dl_phdr_info segments;

	if (dynsym_find_function(program, "_cgo_topofstack"))
		return true;
	if (!segments_of(program, &segments))
		return false;
	for (size_t i = 0; i < segments.dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &segments.dlpi_phdr[i];
		const void *start = (const void *)(segments.dlpi_addr + segment->p_vaddr);

		if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_W) &&
		    segment->p_filesz >= sizeof(build_info) &&
		    memcmp(start, build_info, strlen(build_info)) == 0)
			return true;
	}
	return false;
}

void notice_go_program(const struct lttctf_owner *process)
{
	if (module_is_go(_r_debug.r_map))
		notice_add(process, LTTCTF_GO_NOTICE);
}

bool allocations_are_recorded(void)
{
	return lttctf_rules_match(lttctf_process.control,
				  lttctf_site_descriptor(heap_malloc_site()),
				  lttctf_process_get_id(), &(bool){ false }) &
	       LTTCTF_STATE_SESSIONS;
}

bool module_is_allocator(const struct link_map *module)
{
	static const char *const names[] = { "mallocx", "je_mallocx", "mi_malloc", "tc_malloc" };

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		if (dynsym_find_function(module, names[i]))
			return true;
	}
	return false;
}

/* Only the operators of those allocators have hooks, and not a sanitizer's, for one. */
static bool has_untraced_new(void)
{
	void *function;
	const struct link_map *allocator = real_function_object("malloc", &function);

	return allocator && dynsym_find_function(allocator, "_Znwm") &&
	       real_function_object("_Znwm", &function) == allocator &&
	       !module_is_allocator(allocator) && dynsym_imports(_r_debug.r_map, "_Znwm");
}

void notice_untraced_allocators(const struct lttctf_owner *process)
{
	if (!allocations_are_recorded())
		return;
	if (dynsym_find_function(_r_debug.r_map, "malloc") || module_is_allocator(_r_debug.r_map))
		notice_add(process,
			   "has an allocator built in, so its allocations cannot be traced; "
			   "link it with libc's, or with a shared one");
	else if (has_untraced_new())
		notice_add(process, "gets C++ new and delete straight from its allocator, so those "
				    "cannot be traced; run it with libc's allocator");
}
