#include "preload/event/heap-clear.h"

#include <string.h>
#include <sys/param.h>

#include "liblttctf/process/process.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/real-function.h"

#define SMALLEST_PAGE 4096

/* Going through all of a large buffer would be slow. */
#define MOST_CLEARED ((size_t)64 << 10)

typedef size_t size_function(void *block);

_Atomic uint64_t heap_unscanned_generation;

static _Atomic uint64_t scanned_generation;
static size_function *_Atomic usable_size;

static bool has_scanner(void)
{
	struct lttctf_session_settings session;

	for (unsigned int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		if (lttctf_process_is_scanned_by(i, &session))
			return true;
	}
	return false;
}

/* Only glibc's heap is scanned. The allocator's own function could not be trusted to exist. */
static size_function *find_usable_size(void)
{
	void *function;
	const struct link_map *object = real_function_object("malloc", &function);

	return object && dynsym_is_libc(object) ?
		       dynsym_find_function(object, "malloc_usable_size") :
		       NULL;
}

size_t heap_clearable_size(const struct lttctf_site *site, void *block)
{
	uint64_t generation = LTTCTF_STATE_GENERATION(lttctf_site_state(site));

	if (generation != scanned_generation) {
		size_function *found = has_scanner() ? find_usable_size() : NULL;

		if (!found) {
			heap_unscanned_generation = generation;
			return 0;
		}
		usable_size = found;
		/* Whoever sees this also sees `usable_size`. */
		scanned_generation = generation;
	}
	return usable_size(block);
}

void heap_clear(const struct lttctf_site *site, void *block, size_t kept)
{
	size_t size = heap_clearable_size(site, block);
	char *at = block;

	if (size <= kept)
		return;
	at += kept;
	for (size_t left = MIN(size - kept, MOST_CLEARED), part; left; left -= part, at += part) {
		part = MIN(left, SMALLEST_PAGE - (uintptr_t)at % SMALLEST_PAGE);
		/* Only writing makes the kernel give memory to a page that was never used. */
		if (size < SMALLEST_PAGE || *at || memcmp(at, at + 1, part - 1) != 0)
			memset(at, 0, part);
	}
}
