/* The two clocks that stamp events. The daemon decides which one a session uses. */
#ifndef LTTCTF_SHARED_CLOCK_H
#define LTTCTF_SHARED_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "liblttctf/shared/layout.h"

#define LTTCTF_NS_PER_SECOND UINT64_C(1000000000)
#define LTTCTF_NS_PER_MS UINT64_C(1000000)

static inline uint64_t lttctf_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * LTTCTF_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* It is 0 except across time namespaces. See common-clock.h. Each binary has one copy. */
__attribute__((weak, visibility("hidden"))) int64_t lttctf_clock_shift_ns;

static inline uint64_t lttctf_monotonic_ns(void)
{
	return lttctf_clock_ns(CLOCK_MONOTONIC) + (uint64_t)lttctf_clock_shift_ns;
}

/* LTTCTF_CYCLES_SOURCE is the kernel's name for the counter, as a clock source. */
#if defined(__x86_64__)

#define LTTCTF_CYCLES_SOURCE "tsc"

static inline uint64_t lttctf_cycles(void)
{
	return __builtin_ia32_rdtsc();
}

/* Keeps the next read of the counter from running ahead of earlier instructions. */
static inline void lttctf_cycles_fence(void)
{
	__asm__ volatile("lfence" ::: "memory");
}

#elif defined(__aarch64__)

#define LTTCTF_CYCLES_SOURCE "arch_sys_counter"

static inline uint64_t lttctf_cycles(void)
{
	uint64_t cycles;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
	return cycles;
}

static inline void lttctf_cycles_fence(void)
{
	__asm__ volatile("isb" ::: "memory");
}

#else

#define LTTCTF_CYCLES_SOURCE ""

static inline uint64_t lttctf_cycles(void)
{
	return lttctf_monotonic_ns();
}

static inline void lttctf_cycles_fence(void)
{
}

#endif

static inline uint64_t lttctf_clock_read(enum lttctf_clock clock)
{
	return clock == LTTCTF_CLOCK_CYCLES ? lttctf_cycles() : lttctf_monotonic_ns();
}

/* A timespec or a timeval that a program gave, in nanoseconds. */
static inline int64_t lttctf_saturated_ns(int64_t seconds, int64_t fraction, int64_t ns_per_unit)
{
	__int128 ns = (__int128)seconds * LTTCTF_NS_PER_SECOND + (__int128)fraction * ns_per_unit;

	if (ns < INT64_MIN)
		return INT64_MIN;
	return ns > INT64_MAX ? INT64_MAX : (int64_t)ns;
}

#endif
