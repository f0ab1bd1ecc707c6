/* __libc_single_threaded, which came with glibc 2.32. */
#ifndef LTTCTF_COMPAT_SINGLE_THREADED_H
#define LTTCTF_COMPAT_SINGLE_THREADED_H

extern char compat_libc_single_threaded __asm__("__libc_single_threaded") __attribute__((weak));

static inline char compat_is_single_threaded(void)
{
	int has_threads = 1;

	if (&compat_libc_single_threaded)
		return compat_libc_single_threaded;
#ifdef __x86_64__
	/* tcbhead_t.multiple_threads, which pthread_create() sets in both threads. */
	__asm__ volatile("movl %%fs:0x18, %0" : "=r"(has_threads));
#endif
	return !has_threads;
}

#define __libc_single_threaded compat_is_single_threaded()

#endif
