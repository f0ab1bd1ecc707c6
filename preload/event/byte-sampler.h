/*
 * Chooses allocations by their bytes. The bytes that a thread allocates are cut into periods, and
 * one random byte of each period is chosen. So a block holds size / period chosen bytes on average,
 * whatever the pattern of allocations, and each of them stands for a whole period.
 */
#ifndef LTTCTF_PRELOAD_EVENT_BYTE_SAMPLER_H
#define LTTCTF_PRELOAD_EVENT_BYTE_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

struct byte_sampler {
	uint64_t left; /* before the chosen byte, or else to the period's end; less than a period */
	uint64_t random;
	uint32_t period;
	uint32_t after_choice; /* the rest of the period */
	bool is_before_choice;
};

/* SplitMix64. */
static inline uint64_t byte_sampler_below(struct byte_sampler *sampler, uint64_t limit)
{
	uint64_t bits = sampler->random += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return (bits ^ bits >> 31) % limit;
}

/* Counts the block, if that is all there is to do. Otherwise call byte_sampler_take(). */
static inline bool byte_sampler_skips(struct byte_sampler *sampler, uint64_t size)
{
	if (__builtin_expect(size - 1 >= sampler->left, 0))
		return false;
	sampler->left -= size;
	return true;
}

/* Returns how many bytes the block stands for, or 0. Its size must not be 0. */
static inline uint64_t byte_sampler_take(struct byte_sampler *sampler, uint64_t size)
{
	uint64_t bytes = 0;

	if (size >= sampler->period)
		return size;
	while (size > sampler->left) {
		size -= sampler->left + sampler->is_before_choice;
		if (sampler->is_before_choice) {
			bytes += sampler->period;
			sampler->left = sampler->after_choice;
		} else {
			sampler->left = byte_sampler_below(sampler, sampler->period);
			sampler->after_choice = sampler->period - 1 - sampler->left;
		}
		sampler->is_before_choice = !sampler->is_before_choice;
	}
	sampler->left -= size;
	return bytes;
}

/*
 * Turns those bytes into a number of such blocks, for a period that may be longer than the
 * sampler's. Both steps round at random, which keeps the mean.
 */
static inline uint64_t byte_sampler_weight(struct byte_sampler *sampler, uint64_t size,
					   uint64_t bytes, uint64_t period)
{
	if (bytes < period)
		bytes = byte_sampler_below(sampler, period) < bytes ? period : 0;
	return bytes / size + (byte_sampler_below(sampler, size) < bytes % size);
}

#endif
