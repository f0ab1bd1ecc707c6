#include "preload/stacks/readable.h"

#include <sys/auxv.h>

#include "preload/base/safe-read.h"

/* 64 MiB. Linux maps nothing else within twice that below the top of the first thread's stack. */
#define MAX_OWN_PAGES ((1 << OWN_STACK_SIZE_BITS) - 1)

/* The words of glibc's struct pthread that hold `stackblock` and, after it, `stackblock_size`. */
#define FIRST_WORD 128
#define LAST_WORD 223
/* Larger than any stack, and smaller than a pointer to one. */
#define MAX_STACK_SIZE ((uintptr_t)1 << 40)

LTTCTF_THREAD_LOCAL volatile uint64_t own_stack_word;

static union own_stack stack_between(uintptr_t bottom, uintptr_t last_byte)
{
	uintptr_t top = (last_byte >> PAGE_BITS) + 1;
	uintptr_t size = top - 1 - (bottom >> PAGE_BITS);

	return (union own_stack){ .top = top, .size = size < MAX_OWN_PAGES ? size : MAX_OWN_PAGES };
}

/*
 * pthread_getattr_np() allocates memory. But a thread's descriptor is at the top of its stack, so
 * the bounds are the pair of words in it that enclose it. The first thread has no such pair. If
 * another is taken for the first, its walks are only slower.
 */
static union own_stack find_own_stack(void)
{
	uintptr_t self = (uintptr_t)pthread_self();
	const uintptr_t *words = (const uintptr_t *)self;
	bool is_readable = safe_can_read(words, (LAST_WORD + 1) * sizeof(*words));

	for (int i = LAST_WORD; is_readable && i > FIRST_WORD; i--) {
		if (words[i - 1] && self - words[i - 1] < words[i] && words[i] < MAX_STACK_SIZE)
			return stack_between(words[i - 1], self);
	}
	/* The kernel puts these bytes just above the first frame. */
	return stack_between(0, getauxval(AT_RANDOM));
}

static union own_stack own_stack(void)
{
	if (!own_stack_word)
		own_stack_word = find_own_stack().word;
	return (union own_stack){ own_stack_word };
}

struct readable readable_around(uintptr_t address)
{
	union own_stack stack = own_stack();
	uintptr_t page = address >> PAGE_BITS;
	uintptr_t top = stack.top;

	if (page < top && top - page <= stack.size) {
		while (top - stack.checked > page &&
		       safe_can_read((void *)((top - stack.checked - 1) << PAGE_BITS), 1))
			stack.checked++;
		own_stack_word = stack.word;
		if (top - stack.checked <= page)
			return readable_own_stack();
	}
	if (!safe_can_read((void *)address, 1))
		return (struct readable){ 0 };
	return (struct readable){ page << PAGE_BITS, (page + 1) << PAGE_BITS };
}

void readable_forget(const void *start, size_t size)
{
	union own_stack stack = { own_stack_word };
	uintptr_t end = (((uintptr_t)start + size - 1) >> PAGE_BITS) + 1;
	uintptr_t top = stack.top;

	if ((uintptr_t)start >> PAGE_BITS < top && end > top - stack.checked) {
		stack.size = stack.checked = end < top ? top - end : 0;
		own_stack_word = stack.word;
	}
}
