/* Every call of @memory. */
#include <malloc.h>

#include "expect.h"

/* clang-format off */

static volatile size_t too_much = -1;

static void allocating(void)
{
	void *block;
	long old;

	SEE(malloc(10), "malloc size=10 ptr=" P, ret);
	old = ret;
	SEE(realloc((void *)old, 5000), "realloc ptr=" P " size=5000 ret=" P, old, ret);
	old = ret;
	SEE(reallocarray((void *)old, 3, 7), "realloc ptr=" P " size=21 ret=" P, old, ret);
	old = ret;
	CHECK(!reallocarray(NULL, too_much, 2) && errno == ENOMEM);
	SEE_VOID(free((void *)old), "free ptr=" P, old);
	SEE(malloc(too_much), "malloc size=18446744073709551615 ptr=0x0");
	CHECK(errno == ENOMEM);
	SEE(calloc(3, 4), "calloc nmemb=3 size=4 ptr=" P, ret);
	SEE(aligned_alloc(64, 128), "aligned_alloc alignment=64 size=128 ptr=" P, ret);
	SEE(memalign(32, 5), "memalign alignment=32 size=5 ptr=" P, ret);
	SEE(valloc(6), "valloc size=6 ptr=" P, ret);
	SEE(pvalloc(7), "pvalloc size=7 ptr=" P, ret);
	SEE(posix_memalign(&block, 64, 8), "posix_memalign alignment=64 size=8" OK " ptr=" P, AT(block));
	SEE(posix_memalign(&block, 3, 8), "posix_memalign alignment=3 size=8 ret=22 errno=22 ptr=0x0");
	SEE(sbrk(0), "sbrk increment=0 ret=" P " errno=0", ret);
}

static void mapping(void)
{
	char *start;

	SEE(mmap(NULL, 1, 1, 2, 99, 1L << 40), "mmap addr=0x0 length=1 prot=0x1 flags=0x2 fd=99 offset=1099511627776 ret=0xFFFFFFFFFFFFFFFF errno=9");
	SEE(start = mmap(NULL, 1 << 17, 3, 0x22, -1, 0), "mmap addr=0x0 length=131072 prot=0x3 flags=0x22 fd=-1 offset=0 ret=" P " errno=0", ret);
	SEE(mprotect(start, 1 << 17, 1), "mprotect addr=" P " len=131072 prot=0x1" OK, AT(start));
	SEE(madvise(start, 9, 4), "madvise addr=" P " length=9 advice=4" OK, AT(start));
	SEE(mremap(start, 1, 2, 0), "mremap old_address=" P " old_size=1 new_size=2 flags=0x0 new_address=0x0 ret=" P " errno=0", ret, ret);
	SEE(mremap(start, 1, 1, 3, start + 65536), "mremap old_address=" P " old_size=1 new_size=1 flags=0x3 new_address=" P " ret=" P " errno=0", AT(start), ret, AT(start + 65536));
	SEE(munmap(start, 1 << 17), "munmap addr=" P " length=131072" OK, AT(start));
}

static void *nothing(void *unused)
{
	return unused;
}

static void moving_among_threads(void)
{
	long old;

	SEE_VOID(pthread_join(start_thread(nothing, NULL), NULL), "calloc *");
	SEE(malloc(10), "malloc *");
	old = ret;
	SEE(realloc((void *)old, 9), "realloc ptr=" P " size=9 ret=" P, old, old);
	ALSO("realloc_release ptr=" P, old);
	SEE(realloc((void *)old, 1 << 24), "realloc ptr=" P " size=16777216 ret=" P, old, ret);
	SEE(mmap(NULL, 1 << 17, 3, 0x22, -1, 0), "mmap *");
	old = ret;
	ALSO("mremap_release old_address=" P " old_size=1", old);
	SEE(mremap((void *)old, 1, 1, 3, old + 65536), "mremap *");
}

int main(void)
{
	allocating();
	mapping();
	moving_among_threads();
	return 0;
}
