/*
 * Calls the functions of jemalloc or of mimalloc, and prints the event that each should give. An
 * argument is a command to run first.
 */
#include <stdio.h>
#include <stdlib.h>

#ifdef JEMALLOC
#include <jemalloc/jemalloc.h>
#else
#include <mimalloc.h>
#endif

static void *block;

static void allocated(size_t size, void *result)
{
	printf("malloc %zu %zu\n", size, (size_t)(block = result));
}

static void resized(size_t size, void *result)
{
	printf("realloc %zu %zu %zu\n", size, (size_t)block, (size_t)result);
	block = result ?: block;
}

static void *freed(void)
{
	printf("free %zu\n", (size_t)block);
	return block;
}

#ifdef JEMALLOC
static void call_all(void)
{
	allocated(4242, mallocx(4242, MALLOCX_ALIGN(64)));
	resized(100000, rallocx(block, 100000, 0));
	resized(100010, xallocx(block, 100000, 10, 0) >= 100010 ? block : NULL);
	dallocx(freed(), 0);
	allocated(10, mallocx(10, MALLOCX_ZERO));
	sdallocx(freed(), 10, 0);
	allocated(20, malloc(20));
	sdallocx(freed(), 20, 0);
}
#else
#define ALLOCATE(size, call) (allocated(size, call), mi_free(freed()))

static void allocate_all(mi_heap_t *heap)
{
	void *aligned;

	ALLOCATE(4242, mi_malloc(4242));
	ALLOCATE(6, mi_calloc(2, 3));
	ALLOCATE(7, mi_zalloc_small(7));
	ALLOCATE(8, mi_mallocn(2, 4));
	ALLOCATE(9, mi_malloc_aligned(9, 64));
	ALLOCATE(10, mi_calloc_aligned_at(2, 5, 64, 8));
	ALLOCATE(11, mi_memalign(64, 11));
	ALLOCATE(12, mi_posix_memalign(&aligned, 64, 12) ? NULL : aligned);
	ALLOCATE(13, mi_new_aligned_nothrow(13, 64));
	ALLOCATE(14, mi_new_n(2, 7));
	ALLOCATE(4, mi_strndup("abcdef", 3));
	ALLOCATE(15, mi_heap_malloc(heap, 15));
	ALLOCATE(16, mi_heap_calloc_aligned(heap, 2, 8, 64));
	ALLOCATE(17, mi_heap_zalloc(heap, 17));
	ALLOCATE(3, mi_heap_strdup(heap, "ab"));
	ALLOCATE(18, malloc(18));
}

static void call_all(void)
{
	mi_heap_t *heap = mi_heap_new();

	allocate_all(heap);
	allocated(1, mi_malloc_small(1));
	resized(100, mi_realloc(block, 100));
	resized(99, mi_expand(block, 99));
	resized(600, mi_recalloc(block, 2, 300));
	resized(2000, mi_rezalloc_aligned(block, 2000, 64));
	resized(4000, mi_heap_reallocn(heap, block, 2, 2000));
	resized(9000, mi_heap_recalloc_aligned_at(heap, block, 3, 3000, 64, 8));
	resized(20000, mi_heap_reallocf(heap, block, 20000));
	mi_free_size(freed(), 20000);
	mi_heap_destroy(heap);
}
#endif

int main(int count, char **words)
{
	static char buffer[BUFSIZ];

	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	if (count > 1 && system(words[1]))
		return 1;
	call_all();
	return 0;
}
