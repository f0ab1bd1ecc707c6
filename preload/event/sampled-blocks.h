/*
 * The live blocks that were sampled, each with its sessions. It takes no lock. Only the thread that
 * holds a block adds or takes its address, so two never race for one address.
 */
#ifndef LTTCTF_PRELOAD_EVENT_SAMPLED_BLOCKS_H
#define LTTCTF_PRELOAD_EVENT_SAMPLED_BLOCKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define SAMPLED_BLOCKS_COUNTER_BITS 16

/* How many of the blocks have each hash. */
extern _Atomic uint16_t sampled_blocks_counters[1 << SAMPLED_BLOCKS_COUNTER_BITS]
	__attribute__((visibility("hidden")));

static inline _Atomic uint16_t *sampled_blocks_counter(uintptr_t block)
{
	return &sampled_blocks_counters[(uint32_t)block * UINT32_C(0x9e3779b1) >>
					(32 - SAMPLED_BLOCKS_COUNTER_BITS)];
}

/* The program orders this after the addition, by however it passed the block on. */
static inline bool sampled_blocks_may_have(const void *block)
{
	return atomic_load_explicit(sampled_blocks_counter((uintptr_t)block), memory_order_relaxed);
}

/* Returns false if there is no memory. */
bool sampled_blocks_add(const void *block, uint32_t sessions);

/* Removes the block and returns its sessions, or 0. */
uint32_t sampled_blocks_take(const void *block);

void sampled_blocks_forget_session(unsigned int session);

#endif
