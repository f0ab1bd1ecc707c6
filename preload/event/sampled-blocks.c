/*
 * A block goes to its bucket in the first table that has room there. Tables are only ever added, so
 * nothing moves, and a fork or a signal at any point leaves them whole.
 */
#include "preload/event/sampled-blocks.h"

#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/sys.h"

#define BUCKET_SLOTS 8
#define FIRST_TABLE_BITS 9
#define TABLE_COUNT 8

/* A slot has the sessions in its top byte, which is no part of an address. A free one is 0. */
#define SESSIONS_SHIFT (64 - LTTCTF_MAX_SESSIONS)
#define ADDRESS_MASK ((UINT64_C(1) << SESSIONS_SHIFT) - 1)

_Atomic uint16_t sampled_blocks_counters[1 << SAMPLED_BLOCKS_COUNTER_BITS];

/* They start as zeros, so their addresses need no ordering. */
static _Atomic uint64_t *_Atomic tables[TABLE_COUNT];

static unsigned int bits_of(size_t table)
{
	return FIRST_TABLE_BITS + 2 * table;
}

static size_t slots_in(size_t table)
{
	return (size_t)BUCKET_SLOTS << bits_of(table);
}

static _Atomic uint64_t *bucket_of(size_t table, uint64_t address)
{
	uint64_t hash = address * UINT64_C(0x9e3779b97f4a7c15);

	return tables[table] + (hash >> (64 - bits_of(table))) * BUCKET_SLOTS;
}

static bool make_table(size_t table)
{
	size_t size = slots_in(table) * sizeof(uint64_t);
	_Atomic uint64_t *none = NULL;
	void *made = tables[table] ? NULL : lttctf_map_private(size);

	if (made && !atomic_compare_exchange_strong(&tables[table], &none, made))
		lttctf_unmap(made, size, false);
	return tables[table];
}

bool sampled_blocks_add(const void *block, uint32_t sessions)
{
	uint64_t address = (uintptr_t)block & ADDRESS_MASK;
	uint64_t entry = address | (uint64_t)sessions << SESSIONS_SHIFT;

	/* An earlier block is still here if its free went unseen. */
	sampled_blocks_take(block);
	for (size_t table = 0; table < TABLE_COUNT && make_table(table); table++) {
		_Atomic uint64_t *bucket = bucket_of(table, address);

		for (size_t i = 0; i < BUCKET_SLOTS; i++) {
			if (bucket[i])
				continue;
			++*sampled_blocks_counter(address);
			if (atomic_compare_exchange_strong(&bucket[i], &(uint64_t){ 0 }, entry))
				return true;
			--*sampled_blocks_counter(address);
		}
	}
	return false;
}

/* Returns those of the sessions that it has removed from the slot, if that holds the address. */
static uint32_t remove_sessions(_Atomic uint64_t *slot, uint64_t address, uint64_t sessions)
{
	uint64_t entry = *slot;
	uint64_t rest;

	do {
		if (!entry || (entry & ADDRESS_MASK) != address)
			return 0;
		rest = entry & ~(sessions << SESSIONS_SHIFT);
	} while (!atomic_compare_exchange_weak(slot, &entry, rest == address ? 0 : rest));
	if (rest == address)
		--*sampled_blocks_counter(address);
	return (entry ^ rest) >> SESSIONS_SHIFT;
}

uint32_t sampled_blocks_take(const void *block)
{
	uint64_t address = (uintptr_t)block & ADDRESS_MASK;

	if (!sampled_blocks_may_have(block))
		return 0;
	for (size_t table = 0; table < TABLE_COUNT && tables[table]; table++) {
		_Atomic uint64_t *bucket = bucket_of(table, address);

		for (size_t i = 0; i < BUCKET_SLOTS; i++) {
			uint32_t sessions = remove_sessions(&bucket[i], address, UINT8_MAX);

			if (sessions)
				return sessions;
		}
	}
	return 0;
}

void sampled_blocks_forget_session(unsigned int session)
{
	for (size_t table = 0; table < TABLE_COUNT && tables[table]; table++) {
		_Atomic uint64_t *slots = tables[table];

		for (size_t i = 0; i < slots_in(table); i++)
			remove_sessions(&slots[i], slots[i] & ADDRESS_MASK, 1U << session);
	}
}
