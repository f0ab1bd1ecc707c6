#include "preload/image/allocator-hooks.h"

#include <string.h>

#include "preload/event/heap.h"
#include "preload/image/notices.h"

/* Every parameter and result fits in a general register, so one type serves for all. */
#define PARAMETERS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f
typedef void *any_function(PARAMETERS);

struct call {
	any_function *real;
	uintptr_t arguments[6];
};

static void *make_call(const struct call *call)
{
	const uintptr_t *given = call->arguments;

	return call->real(given[0], given[1], given[2], given[3], given[4], given[5]);
}

static size_t times(size_t count, size_t size)
{
	return __builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size;
}

static void *record_block(size_t size, void *block)
{
	HEAP_RECORD_BLOCK(heap_malloc_site, size, block, MALLOC_FIELDS(size, block));
	return block;
}

static __attribute__((noinline)) void *allocate(const struct call *call, size_t size)
{
	return record_block(size, make_call(call));
}

/* As posix_memalign(). */
static __attribute__((noinline)) void *allocate_into(const struct call *call, size_t size)
{
	void *result = make_call(call);

	record_block(size, (int)(uintptr_t)result ? NULL : *(void **)call->arguments[0]);
	return result;
}

static __attribute__((noinline)) void *copy_text(const struct call *call)
{
	char *text = make_call(call);

	return text ? record_block(strlen(text) + 1, text) : NULL;
}

static __attribute__((noinline)) void *release(const struct call *call)
{
	heap_record_free((void *)call->arguments[0]);
	return make_call(call);
}

static __attribute__((noinline)) void *resize(const struct call *call, uintptr_t block, size_t size)
{
	struct heap_resize change = heap_resize_begin((void *)block);
	void *result = make_call(call);

	heap_resize_end(&change, size, result);
	return result;
}

static __attribute__((noinline)) void *resize_or_free(const struct call *call, uintptr_t block,
						      size_t size)
{
	void *result = resize(call, block, size);

	if (!result && size)
		heap_record_free((void *)block);
	return result;
}

/* xallocx() tries for a size between two, and returns the size that the block then has. */
static __attribute__((noinline)) void *resize_in_place(const struct call *call)
{
	size_t least = call->arguments[1];
	size_t extra = call->arguments[2];
	struct heap_resize change = heap_resize_begin((void *)call->arguments[0]);
	size_t size = (uintptr_t)make_call(call);

	if (size < least)
		heap_resize_end(&change, least, NULL);
	else
		heap_resize_end(&change, size - least < extra ? size : least + extra, change.block);
	return (void *)size;
}

static __attribute__((noinline)) void *tell_once(const struct call *call, const char *notice)
{
	static const char *_Atomic last_told;

	if (IS_ON(heap_malloc_site) && last_told != notice) {
		last_told = notice;
		notice_tell(notice);
	}
	return make_call(call);
}

/* clang-format off */

/* Each kind of row gives when the call may be recorded, and what to do then. */
#define CALL (&(struct call){ real, { a, b, c, d, e, f } })
#define IS_WANTED lttctf_site_peek(heap_malloc_site())
#define ALLOCATES(name, size) ROW(name, heap_may_record_block(heap_malloc_site(), size), allocate(CALL, size))
#define ALLOCATES_INTO(name) ROW(name, heap_may_record_block(heap_malloc_site(), c), allocate_into(CALL, c))
#define COPIES(name, allocates) ROW(name, (allocates) && IS_WANTED, copy_text(CALL))
#define FREES(name) ROW(name, heap_may_record_release(heap_free_site(), (void *)a), release(CALL))
#define RESIZES_WITH(how, name, block, size) ROW(name, heap_may_record_resize((void *)(block), size), how(CALL, block, size))
#define RESIZES(...) RESIZES_WITH(resize, __VA_ARGS__)
#define UNSEEN(name) ROW(name, IS_WANTED, \
	tell_once(CALL, "calls " #name " of its allocator, whose effect on the heap is not in the trace"))

#define JEMALLOC(prefix) \
	ALLOCATES(prefix##mallocx, a) RESIZES(prefix##rallocx, a, b) FREES(prefix##dallocx) FREES(prefix##sdallocx) \
	ROW(prefix##xallocx, lttctf_site_peek(heap_realloc_site()), resize_in_place(CALL)) \
	FREES(prefix##free_sized) FREES(prefix##free_aligned_sized)

#define AS_LIBC(prefix) \
	ALLOCATES(prefix##malloc, a) ALLOCATES(prefix##calloc, times(a, b)) RESIZES(prefix##realloc, a, b) \
	FREES(prefix##free) FREES(prefix##cfree) ALLOCATES(prefix##valloc, a) ALLOCATES(prefix##pvalloc, a) \
	ALLOCATES(prefix##memalign, b) ALLOCATES(prefix##aligned_alloc, b) ALLOCATES_INTO(prefix##posix_memalign)

/* These have forms with an alignment, and forms that take a heap first. */
#define ALIGNED(kind, name, ...) kind(name##_aligned, __VA_ARGS__) kind(name##_aligned_at, __VA_ARGS__)
#define MIMALLOC(prefix, x, y, z) \
	ALIGNED(ALLOCATES, prefix##malloc, x) ALLOCATES(prefix##malloc_small, x) ALLOCATES(prefix##mallocn, times(x, y)) \
	ALIGNED(ALLOCATES, prefix##zalloc, x) ALLOCATES(prefix##zalloc, x) ALIGNED(ALLOCATES, prefix##calloc, times(x, y)) \
	ALIGNED(RESIZES, prefix##realloc, x, y) RESIZES(prefix##reallocn, x, times(y, z)) \
	ALIGNED(RESIZES, prefix##rezalloc, x, y) RESIZES(prefix##rezalloc, x, y) \
	ALIGNED(RESIZES, prefix##recalloc, x, times(y, z)) RESIZES(prefix##recalloc, x, times(y, z)) \
	RESIZES_WITH(resize_or_free, prefix##reallocf, x, y) \
	COPIES(prefix##strdup, true) COPIES(prefix##strndup, true) COPIES(prefix##realpath, !(y))

#define NEW(name, nothrow, aligned, both) \
	ALLOCATES(name, a) ALLOCATES(name##nothrow, a) ALLOCATES(name##aligned, a) ALLOCATES(name##both, a)
#define DELETE(name, nothrow, aligned, both, sized, sized_aligned) \
	FREES(name) FREES(name##nothrow) FREES(name##aligned) FREES(name##both) FREES(name##sized) FREES(name##sized_aligned)
#define CXX(kind, name, ...) kind(name, RKSt9nothrow_t, St11align_val_t, St11align_val_tRKSt9nothrow_t, ##__VA_ARGS__)
#define NAMED(kind, name, ...) kind(name, _nothrow, _aligned, _aligned_nothrow, ##__VA_ARGS__)

#define ROWS \
	CXX(NEW, _Znwm) CXX(NEW, _Znam) \
	CXX(DELETE, _ZdlPv, m, mSt11align_val_t) CXX(DELETE, _ZdaPv, m, mSt11align_val_t) \
	JEMALLOC() JEMALLOC(je_) AS_LIBC(je_) \
	AS_LIBC(tc_) ALLOCATES(tc_malloc_skip_new_handler, a) FREES(tc_free_sized) \
	NAMED(NEW, tc_new) NAMED(DELETE, tc_delete, _sized, _sized_aligned) \
	NAMED(NEW, tc_newarray) NAMED(DELETE, tc_deletearray, _sized, _sized_aligned) \
	AS_LIBC(mi_) MIMALLOC(mi_, a, b, c) MIMALLOC(mi_heap_, b, c, d) \
	ALLOCATES(mi_heap_malloc, b) ALLOCATES(mi_heap_calloc, times(b, c)) RESIZES(mi_heap_realloc, b, c) \
	ALLOCATES(mi_zalloc_small, a) RESIZES(mi_expand, a, b) RESIZES(mi__expand, a, b) \
	RESIZES(mi_reallocarray, a, times(b, c)) RESIZES(mi_aligned_recalloc, a, times(b, c)) \
	RESIZES(mi_aligned_offset_recalloc, a, times(b, c)) COPIES(mi_mbsdup, true) \
	FREES(mi_free_size) FREES(mi_free_aligned) FREES(mi_free_size_aligned) \
	NAMED(NEW, mi_new) ALLOCATES(mi_new_n, times(a, b)) \
	ALLOCATES(mi_heap_alloc_new, b) ALLOCATES(mi_heap_alloc_new_n, times(b, c)) \
	RESIZES(mi_new_realloc, a, b) RESIZES(mi_new_reallocn, a, times(b, c)) \
	FREES(cfree) FREES(vfree) RESIZES_WITH(resize_or_free, reallocf, a, b) \
	UNSEEN(mi_heap_destroy) UNSEEN(mi_reallocarr) UNSEEN(reallocarr) UNSEEN(mi_wcsdup) UNSEEN(mi_dupenv_s)

#define ROW(name, may_be_recorded, recorded_call) \
	static void *real_##name; \
	static void *hook_##name(PARAMETERS) \
	{ \
		any_function *real = real_##name; \
		\
		return (may_be_recorded) ? (recorded_call) : real(a, b, c, d, e, f); \
	}
ROWS
#undef ROW

#define ROW(name, ...) { #name, hook_##name, &real_##name },
const struct allocator_hook allocator_hooks[] = { ROWS { 0 } };

/* clang-format on */
