/* @memory: the allocator, and mappings. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

#include "preload/event/heap-clear.h"
#include "preload/event/heap.h"
#include "preload/event/wrap.h"
#include "preload/stacks/readable.h"
#include "preload/image/cxx-new-size.h"

/* clang-format off */

#define RESULT_BLOCK(type) POINTER("ptr", ret)
#define RESULT_MAPPING(type) POINTER("ret", ret) ERRNO_IF(ret == MAP_FAILED)

#define IN_NEW_BLOCK IN_SKIP
#define OUT_NEW_BLOCK(type, name) POINTER("ptr", ret == 0 ? *(name) : NULL)

/* C++ new asks malloc() for more only to make a size of 0 into 1. */
#define IN_NEW_SIZE(type, name) INT(#name, type, (name) == 1 ? cxx_new_size_asked(name) : (name))
#define OUT_NEW_SIZE OUT_SKIP
#define IN_ALIGNED_NEW_SIZE(type, name) INT(#name, type, cxx_new_size_asked(name))
#define OUT_ALIGNED_NEW_SIZE OUT_SKIP

/* mremap()'s optional argument. */
#define IN_NEW_ADDRESS(type, name) POINTER(#name, (flags & MREMAP_FIXED) ? (name) : NULL)
#define OUT_NEW_ADDRESS OUT_SKIP

/* As CALL, with how many bytes are asked for, where the block then is, and how much of it is set. */
#define ALLOCATION(symbol, bytes, block, kept, result, ...) \
	DEFINE_SITE(symbol##_site, "libc:" #symbol, MEMORY, POINT, ALL_FIELDS(result, __VA_ARGS__)) \
	TRACED(RESULT_TYPE result, symbol, heap_may_record_block(symbol##_site(), bytes), __VA_ARGS__) \
	{ \
		RESULT_TYPE result ret = REAL(symbol)(ARGUMENTS(__VA_ARGS__)); \
		\
		if (IS_ON(symbol##_site) && heap_may_clear(symbol##_site())) \
			heap_clear(symbol##_site(), block, kept); \
		HEAP_RECORD_BLOCK(symbol##_site, bytes, block, ALL_FIELDS(result, __VA_ARGS__)); \
		return ret; \
	}

ALLOCATION(malloc, size, ret, 0, (void *, BLOCK), (size_t, size, NEW_SIZE))
ALLOCATION(calloc, nmemb * size, ret, SIZE_MAX, (void *, BLOCK), (size_t, nmemb, NUMBER), (size_t, size, NUMBER))
ALLOCATION(aligned_alloc, size, ret, 0, (void *, BLOCK), (size_t, alignment, NUMBER), (size_t, size, ALIGNED_NEW_SIZE))
ALLOCATION(memalign, size, ret, 0, (void *, BLOCK), (size_t, alignment, NUMBER), (size_t, size, NUMBER))
ALLOCATION(valloc, size, ret, 0, (void *, BLOCK), (size_t, size, NUMBER))
ALLOCATION(pvalloc, size, ret, 0, (void *, BLOCK), (size_t, size, NUMBER))
ALLOCATION(posix_memalign, size, ret == 0 ? *memptr : NULL, 0, (int, ERROR_NUMBER), (void **, memptr, NEW_BLOCK),
	   (size_t, alignment, NUMBER), (size_t, size, NUMBER))

TRACED(void *, realloc, heap_may_record_resize(ptr, size), (void *, ptr, ADDRESS), (size_t, size, NUMBER))
{
	bool may_clear = IS_ON(heap_realloc_site) && heap_may_clear(heap_realloc_site());
	size_t kept = may_clear ? heap_clearable_size(heap_realloc_site(), ptr) : 0;
	struct heap_resize resize = heap_resize_begin(ptr);
	void *ret = REAL(realloc)(ptr, size);

	/* The rules may have changed in between. */
	if (may_clear && (kept || !ptr))
		heap_clear(heap_realloc_site(), ret, kept);
	heap_resize_end(&resize, size, ret);
	return ret;
}

TRACED(void, free, heap_may_record_release(heap_free_site(), ptr), (void *, ptr, ADDRESS))
{
	heap_record_free(ptr);
	REAL(free)(ptr);
}

#define MMAP_PARAMETERS (void *, addr, ADDRESS), (size_t, length, NUMBER), (int, prot, FLAGS), \
	(int, flags, FLAGS), (int, fd, NUMBER), (off_t, offset, NUMBER)

CALL(MEMORY, mmap, mmap, (void *, MAPPING), MMAP_PARAMETERS)
CALL(MEMORY, mmap, mmap64, (void *, MAPPING), MMAP_PARAMETERS)
RELEASE(MEMORY, munmap, munmap, (int, STATUS), (void *, addr, ADDRESS), (size_t, length, NUMBER))
CALL(MEMORY, madvise, madvise, (int, STATUS), (void *, addr, ADDRESS), (size_t, length, NUMBER), (int, advice, NUMBER))
CALL(MEMORY, sbrk, sbrk, (void *, MAPPING), (intptr_t, increment, NUMBER))

/* It has a second event for the same reason as realloc(). */
#define MREMAP_PARAMETERS (void *, old_address, ADDRESS), (size_t, old_size, NUMBER), \
	(size_t, new_size, NUMBER), (int, flags, FLAGS), (void *, new_address, NEW_ADDRESS)
#define MREMAP_RELEASE_FIELDS POINTER("old_address", old_address) INT("old_size", size_t, old_size)
DEFINE_SITE(mremap_release, "libc:mremap_release", MEMORY, POINT, MREMAP_RELEASE_FIELDS)
DEFINE_SITE(mremap_site, "libc:mremap", MEMORY, POINT, ALL_FIELDS((void *, MAPPING), MREMAP_PARAMETERS))
TRACED(void *, mremap, lttctf_site_peek(mremap_site()) | lttctf_site_peek(mremap_release()), MREMAP_PARAMETERS)
{
	bool is_raced = !__libc_single_threaded && IS_ON(mremap_release);
	struct early_stamp before = is_raced ? early_stamp_take(mremap_release()) : (struct early_stamp){ 0 };
	void *ret = REAL(mremap)(ARGUMENTS(MREMAP_PARAMETERS));

	if (is_raced && ret != MAP_FAILED && ret != old_address && old_size && !(flags & MREMAP_DONTUNMAP))
		early_stamp_emit(mremap_release(), SLOTS(MREMAP_RELEASE_FIELDS), &before);
	RECORD(mremap_site, ALL_FIELDS((void *, MAPPING), MREMAP_PARAMETERS));
	return ret;
}

/* The unwinder must hear of a guard page on the thread's stack, even while this event is off. */
#define MPROTECT_PARAMETERS (void *, addr, ADDRESS), (size_t, len, NUMBER), (int, prot, FLAGS)
DEFINE_SITE(mprotect_site, "libc:mprotect", MEMORY, POINT, ALL_FIELDS((int, STATUS), MPROTECT_PARAMETERS))
TRACED(int, mprotect, !(prot & PROT_READ) || lttctf_site_peek(mprotect_site()), MPROTECT_PARAMETERS)
{
	int ret;

	if (!(prot & PROT_READ))
		readable_forget(addr, len);
	ret = REAL(mprotect)(addr, len, prot);
	RECORD(mprotect_site, ALL_FIELDS((int, STATUS), MPROTECT_PARAMETERS));
	return ret;
}

/* clang-format on */

/* glibc's version calls realloc() through the shim and others do not, so neither is used. */
WRAPPER(void *, reallocarray, void *ptr, size_t nmemb, size_t size)
{
	/* Bound by the loader, since the executable may have an allocator of its own. */
	static void *(*volatile const programs_realloc)(void *, size_t) = realloc;
	size_t bytes;

	/* A late shim is bound to the real function. */
	if (!__builtin_mul_overflow(nmemb, size, &bytes))
		return programs_realloc == REAL(realloc) ? traced_realloc(ptr, bytes) :
							   programs_realloc(ptr, bytes);
	errno = ENOMEM;
	return NULL;
}
