/* @memory: the allocator, and mappings. */
#include <stdlib.h>
#include <sys/mman.h>

#include "preload/wrap.h"

/* clang-format off */

#define RESULT_BLOCK(type) POINTER("ptr", ret)
#define RESULT_RESIZED_BLOCK(type) POINTER("ret", ret)
#define RESULT_MAPPING(type) POINTER("ret", ret) ERRNO_IF(ret == MAP_FAILED)

#define IN_NEW_BLOCK IN_SKIP
#define OUT_NEW_BLOCK(type, name) POINTER("ptr", ret == 0 ? *(name) : NULL)

/* mremap()'s optional argument. */
#define IN_NEW_ADDRESS(type, name) POINTER(#name, (flags & MREMAP_FIXED) ? (name) : NULL)
#define OUT_NEW_ADDRESS OUT_SKIP

CALL(MEMORY, malloc, malloc, (void *, BLOCK), (size_t, size, NUMBER))
CALL(MEMORY, calloc, calloc, (void *, BLOCK), (size_t, nmemb, NUMBER), (size_t, size, NUMBER))
CALL(MEMORY, realloc, realloc, (void *, RESIZED_BLOCK), (void *, ptr, ADDRESS), (size_t, size, NUMBER))
CALL(MEMORY, aligned_alloc, aligned_alloc, (void *, BLOCK), (size_t, alignment, NUMBER), (size_t, size, NUMBER))
CALL(MEMORY, memalign, memalign, (void *, BLOCK), (size_t, alignment, NUMBER), (size_t, size, NUMBER))
CALL(MEMORY, valloc, valloc, (void *, BLOCK), (size_t, size, NUMBER))
CALL(MEMORY, pvalloc, pvalloc, (void *, BLOCK), (size_t, size, NUMBER))
CALL(MEMORY, posix_memalign, posix_memalign, (int, ERROR_NUMBER), (void **, memptr, NEW_BLOCK),
     (size_t, alignment, NUMBER), (size_t, size, NUMBER))
ANNOUNCE(MEMORY, free, free, (void *, ptr, ADDRESS))

#define MMAP_PARAMETERS (void *, addr, ADDRESS), (size_t, length, NUMBER), (int, prot, FLAGS), \
	(int, flags, FLAGS), (int, fd, NUMBER), (off_t, offset, NUMBER)

CALL(MEMORY, mmap, mmap, (void *, MAPPING), MMAP_PARAMETERS)
CALL(MEMORY, mmap, mmap64, (void *, MAPPING), MMAP_PARAMETERS)
CALL(MEMORY, mremap, mremap, (void *, MAPPING), (void *, old_address, ADDRESS), (size_t, old_size, NUMBER),
     (size_t, new_size, NUMBER), (int, flags, FLAGS), (void *, new_address, NEW_ADDRESS))
RELEASE(MEMORY, munmap, munmap, (int, STATUS), (void *, addr, ADDRESS), (size_t, length, NUMBER))

/* clang-format on */

/* glibc's calls realloc() through the shim and other allocators' do not, so neither is used. */
WRAPPER(void *, reallocarray, void *ptr, size_t nmemb, size_t size)
{
	/* Bound by the loader, since the executable may have an allocator of its own. */
	static void *(*volatile const programs_realloc)(void *, size_t) = realloc;
	size_t bytes;

	if (!__builtin_mul_overflow(nmemb, size, &bytes))
		return programs_realloc(ptr, bytes);
	errno = ENOMEM;
	return NULL;
}
