/* @memory: the allocator, and mappings. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

#include "preload/event/wrap.h"
#include "preload/stacks/readable.h"
#include "preload/image/cxx-new-size.h"

/* clang-format off */

#define RESULT_BLOCK(type) POINTER("ptr", ret)
#define RESULT_RESIZED_BLOCK(type) POINTER("ret", ret)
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

/*
 * A call that moves a block frees one address and acquires another, and one timestamp cannot be in
 * order for both. So among threads, libc:EVENT_release comes first, stamped before the call.
 */
#define MOVING(symbol, has_released, released_fields, result, ...) \
	DEFINE_SITE(symbol##_release, "libc:" #symbol "_release", MEMORY, POINT, UNWRAP released_fields) \
	DEFINE_SITE(symbol##_site, "libc:" #symbol, MEMORY, POINT, ALL_FIELDS(result, __VA_ARGS__)) \
	TRACED(void *, symbol, lttctf_site_peek(symbol##_site()) | lttctf_site_peek(symbol##_release()), __VA_ARGS__) \
	{ \
		bool is_raced = !__libc_single_threaded && IS_ON(symbol##_release); \
		struct early_stamp before = is_raced ? early_stamp_take(symbol##_release()) : (struct early_stamp){ 0 }; \
		void *ret = REAL(symbol)(ARGUMENTS(__VA_ARGS__)); \
		\
		if (is_raced && (has_released)) \
			early_stamp_emit(symbol##_release(), SLOTS(UNWRAP released_fields), &before); \
		RECORD(symbol##_site, ALL_FIELDS(result, __VA_ARGS__)); \
		return ret; \
	}

CALL(MEMORY, malloc, malloc, (void *, BLOCK), (size_t, size, NEW_SIZE))
CALL(MEMORY, calloc, calloc, (void *, BLOCK), (size_t, nmemb, NUMBER), (size_t, size, NUMBER))
MOVING(realloc, ptr && ret != ptr && (ret || !size), (POINTER("ptr", ptr)),
       (void *, RESIZED_BLOCK), (void *, ptr, ADDRESS), (size_t, size, NUMBER))
CALL(MEMORY, aligned_alloc, aligned_alloc, (void *, BLOCK), (size_t, alignment, NUMBER), (size_t, size, ALIGNED_NEW_SIZE))
CALL(MEMORY, memalign, memalign, (void *, BLOCK), (size_t, alignment, NUMBER), (size_t, size, NUMBER))
CALL(MEMORY, valloc, valloc, (void *, BLOCK), (size_t, size, NUMBER))
CALL(MEMORY, pvalloc, pvalloc, (void *, BLOCK), (size_t, size, NUMBER))
CALL(MEMORY, posix_memalign, posix_memalign, (int, ERROR_NUMBER), (void **, memptr, NEW_BLOCK),
     (size_t, alignment, NUMBER), (size_t, size, NUMBER))
BEFORE_CALL(MEMORY, free, free, (void *, ptr, ADDRESS))

#define MMAP_PARAMETERS (void *, addr, ADDRESS), (size_t, length, NUMBER), (int, prot, FLAGS), \
	(int, flags, FLAGS), (int, fd, NUMBER), (off_t, offset, NUMBER)

CALL(MEMORY, mmap, mmap, (void *, MAPPING), MMAP_PARAMETERS)
CALL(MEMORY, mmap, mmap64, (void *, MAPPING), MMAP_PARAMETERS)
MOVING(mremap, ret != MAP_FAILED && ret != old_address && old_size && !(flags & MREMAP_DONTUNMAP),
       (POINTER("old_address", old_address) INT("old_size", size_t, old_size)),
       (void *, MAPPING), (void *, old_address, ADDRESS), (size_t, old_size, NUMBER),
       (size_t, new_size, NUMBER), (int, flags, FLAGS), (void *, new_address, NEW_ADDRESS))
RELEASE(MEMORY, munmap, munmap, (int, STATUS), (void *, addr, ADDRESS), (size_t, length, NUMBER))
CALL(MEMORY, madvise, madvise, (int, STATUS), (void *, addr, ADDRESS), (size_t, length, NUMBER), (int, advice, NUMBER))
CALL(MEMORY, sbrk, sbrk, (void *, MAPPING), (intptr_t, increment, NUMBER))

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
