#include "preload/stacks/capture.h"

#include "liblttctf/process/journal.h"
#include "liblttctf/process/process.h"
#include "liblttctf/shared/sys.h"
#include "preload/event/event.h"
#include "preload/image/modules.h"
#include "preload/stacks/unwind.h"

#define FIRST_CAPACITY 256

/* 96 bits of hash stand for the frames: among a billion stacks a clash has odds of 1 in 10^11. */
struct key {
	uint64_t first;
	uint32_t second;
};

struct entry {
	uint64_t first;
	uint32_t second;
	_Atomic uint32_t id; /* 0 while free */
};

struct table {
	size_t capacity;
	size_t count;
	struct entry entries[];
};

#define CACHE_BITS 9
#define MAX_SEARCH_STEPS 12

/*
 * A thread's latest walks. A search starts by the stack pointer. Where a walk differs from the
 * stack, that word says which to try next. Only the pages in use take memory.
 */
struct walk_cache {
	struct rule_scratch scratch[LTTCTF_NESTING_LEVELS];
	struct cached_walk walks[1 << CACHE_BITS];
};

/* Read with no lock, so a table that was outgrown stays mapped. */
static struct table *_Atomic current;
static uint32_t last_id;

/* clang-format off */
#define STACK_FIELDS INT("id", uint32_t, id) BOOL("truncated", walk.is_truncated) \
	POINTER_LIST("frames", frames, walk.count * sizeof(*frames))
/* clang-format on */

DEFINE_SITE(stack_site, "lttctf:stack", JOURNAL, POINT, STACK_FIELDS)

/* Returns the key's entry, or the free one where it belongs. */
static struct entry *probe(struct table *table, struct key key, uint32_t *id)
{
	for (size_t at = key.first;; at++) {
		struct entry *entry = &table->entries[at & (table->capacity - 1)];

		/* Pairs with the release in insert(). */
		*id = atomic_load_explicit(&entry->id, memory_order_acquire);
		if (!*id || (entry->first == key.first && entry->second == key.second))
			return entry;
	}
}

static uint32_t find(struct key key)
{
	/* Pairs with the release in make_room(). */
	struct table *table = atomic_load_explicit(&current, memory_order_acquire);
	uint32_t id = 0;

	if (table)
		probe(table, key, &id);
	return id;
}

static void insert(struct table *table, struct key key, uint32_t id)
{
	uint32_t none;
	struct entry *entry = probe(table, key, &none);

	table->count++;
	entry->first = key.first;
	entry->second = key.second;
	/* Pairs with the acquire in probe(). */
	atomic_store_explicit(&entry->id, id, memory_order_release);
}

static struct table *make_room(void)
{
	struct table *old = current;
	size_t capacity = old ? 2 * old->capacity : FIRST_CAPACITY;
	struct table *table;

	if (old && old->count < old->capacity / 2)
		return old;
	table = lttctf_map_private(sizeof(*table) + capacity * sizeof(struct entry));
	if (!table)
		return NULL;
	table->capacity = capacity;
	for (size_t i = 0; old && i < old->capacity; i++) {
		const struct entry *entry = &old->entries[i];

		if (entry->id)
			insert(table, (struct key){ entry->first, entry->second }, entry->id);
	}
	/* Pairs with the acquire in find(). */
	atomic_store_explicit(&current, table, memory_order_release);
	return table;
}

/* Walks a second time, so that the usual case needs no room for frames on a small stack. */
static __attribute__((noinline)) uint32_t store(const struct lttctf_owner *process, struct key key,
						const struct registers *start, unsigned int depth,
						struct rule_scratch *scratch)
{
	static uintptr_t frames[LTTCTF_MAX_STACK_DEPTH];
	struct table *table = make_room();
	struct walk walk = unwind(start, depth, frames, NULL, scratch);
	uint32_t id = last_id + 1;

	if (!table || !lttctf_journal_add(process, stack_site(), SLOTS(STACK_FIELDS)))
		return 0;
	insert(table, key, ++last_id);
	return id;
}

static uint32_t walk_and_find(const struct lttctf_owner *process, const struct registers *start,
			      unsigned int depth, struct cached_walk *cached,
			      struct rule_scratch *scratch)
{
	struct walk walk = unwind(start, depth, NULL, cached, scratch);
	/* A vfork() child shares the table but has a trace of its own. */
	struct key key = { walk.hash[0] + process->process_key,
			   (walk.hash[1] >> 32) + walk.is_truncated };
	struct lttctf_lock_guard guard;
	uint32_t id = find(key);

	if (id || !lttctf_process_lock(&guard))
		return id;
	id = find(key);
	if (!id)
		id = store(process, key, start, depth, scratch);
	lttctf_unlock(&guard);
	return id;
}

static struct walk_cache *cache_of(struct lttctf_thread *thread)
{
	if (!thread->walk_cache)
		thread->walk_cache = lttctf_map_private(sizeof(struct walk_cache));
	return thread->walk_cache;
}

uint32_t stacks_capture(struct lttctf_thread *thread, unsigned int level, unsigned int depth)
{
	struct registers start = registers_here();
	struct walk_cache *cache = cache_of(thread);
	uint64_t path = 0, difference = start.sp;
	uint64_t unloads = atomic_load_explicit(&modules_unloaded, memory_order_relaxed);
	uint64_t context =
		(unloads << 32 | thread->owner.process_key) * (LTTCTF_MAX_STACK_DEPTH + 1) + depth;
	struct cached_walk *cached = NULL;
	uint32_t id;

	if (!cache)
		return 0;
	/* Only nesting level 0 caches walks, so that no signal handler sees a half-written one. */
	for (int step = 0; !level && step < MAX_SEARCH_STEPS; step++) {
		path = ((path ^ path >> 32) + difference) * GOLDEN_RATIO;
		cached = &cache->walks[path >> (64 - CACHE_BITS)];
		if (!cached->id || cached->path != path || cached->context != context ||
		    cached->sp != start.sp)
			break;
		if (unwind_would_repeat(&start, cached, &difference))
			return cached->id;
	}
	if (!level) {
		cached->id = 0;
		atomic_signal_fence(memory_order_seq_cst);
	}
	id = walk_and_find(&thread->owner, &start, depth, cached, &cache->scratch[level]);
	if (cached && cached->count <= CACHED_WALK_WORDS) {
		cached->path = path;
		cached->context = context;
		/* Set the id last, in case a signal handler jumps out before this. */
		atomic_signal_fence(memory_order_seq_cst);
		cached->id = id;
	}
	return id;
}

void stacks_forget(void)
{
	current = NULL;
	last_id = 0;
}
