#include "preload/attach/changes.h"

#include <dlfcn.h>

#include "liblttctf/buffer/lock.h"
#include "liblttctf/shared/sys.h"
#include "preload/elf/code-scan.h"
#include "preload/elf/real-function.h"

#define FIRST_CAPACITY 1024

struct change {
	const void *address; /* NULL once it is undone or forgotten */
	uint64_t old;
	uint64_t resolved;
	uint64_t new;
	uint8_t protection;
	uint8_t layer;
};

/* A child may be forked at any point, so each store leaves a list that it can undo. */
static struct list {
	size_t capacity;
	size_t count;
	struct change changes[];
} * _Atomic list;

static size_t first_planned;
static enum change_layer planned_layer;
static bool has_planned_all;
static void (*real_finalize)(void *handle);

#define FOR_EACH_CHANGE(change, first)                                      \
	for (struct change *change = list ? list->changes + (first) : NULL; \
	     (change) && (change) < list->changes + list->count; (change)++)

static size_t list_bytes(size_t capacity)
{
	return sizeof(struct list) + capacity * sizeof(struct change);
}

static void replace_list(struct list *new)
{
	struct list *old = atomic_exchange(&list, new);

	if (old)
		lttctf_unmap(old, list_bytes(old->capacity), false);
}

/* Copies the changes that are in force, if there are any, to a list of this capacity. */
static bool move_list(size_t capacity)
{
	struct list *new = lttctf_map_private(list_bytes(capacity));
	size_t planned = list ? list->count - first_planned : 0;

	if (!new)
		return false;
	new->capacity = capacity;
	FOR_EACH_CHANGE(change, 0)
	{
		if (change->address)
			new->changes[new->count++] = *change;
	}
	first_planned = new->count - planned;
	replace_list(new);
	return true;
}

static bool make_room(void)
{
	size_t in_force = 0;

	if (list && list->count < list->capacity)
		return true;
	FOR_EACH_CHANGE(change, 0)
	in_force += change->address != NULL;
	return move_list(FIRST_CAPACITY + 2 * in_force);
}

void changes_begin(enum change_layer layer)
{
	first_planned = list ? list->count : 0;
	planned_layer = layer;
	has_planned_all = true;
}

bool changes_plan_lazy(const struct dl_phdr_info *object, const void *address, uint64_t old,
		       uint64_t resolved, uint64_t new)
{
	if (!make_room())
		return has_planned_all = false;
	list->changes[list->count] = (struct change){
		address, old, resolved, new, patch_protection(object, address), planned_layer,
	};
	atomic_signal_fence(memory_order_seq_cst);
	list->count++;
	return true;
}

bool changes_plan(const struct dl_phdr_info *object, const void *address, uint64_t old,
		  uint64_t new)
{
	return changes_plan_lazy(object, address, old, old, new);
}

static bool swap(const struct change *change, uint64_t old, uint64_t new)
{
	return code_word(change->address) == old &&
	       patch_protected_word(change->address, change->protection, old, new);
}

bool changes_apply(void)
{
	bool has_made_all = has_planned_all;

	FOR_EACH_CHANGE(change, first_planned)
	{
		has_made_all &= swap(change, change->old, change->new) ||
				swap(change, change->resolved, change->new);
	}
	patch_finish();
	return has_made_all;
}

void changes_abandon(void)
{
	if (list)
		list->count = first_planned;
}

bool changes_repair(void)
{
	bool has_repaired = false;

	FOR_EACH_CHANGE(change, 0)
	{
		/* A slot of the upper layer is lazy if the one below it was. */
		if (change->address &&
		    (change->resolved != change->old || change->layer == LAYER_CALLS))
			has_repaired |= swap(change, change->resolved, change->new);
	}
	patch_finish();
	return has_repaired;
}

void changes_undo(enum change_layer layer)
{
	for (size_t i = list ? list->count : 0; i-- > 0;) {
		struct change *change = &list->changes[i];

		if (change->address && change->layer >= layer) {
			swap(change, change->new, change->old);
			change->address = NULL;
		}
	}
	patch_finish();
	if (layer == LAYER_WRAPPERS)
		replace_list(NULL);
}

bool changes_include(const void *address)
{
	FOR_EACH_CHANGE(change, 0)
	{
		if (change->address == address)
			return true;
	}
	return false;
}

/* Every object's last destructor calls this, with an address of its own. */
static void finalize_and_forget(void *handle)
{
	struct lttctf_lock_guard guard;
	struct dl_find_object object;

	real_finalize(handle);
	/* Pairs with the exchange in replace_list(), which comes after the last write to an object.
	 */
	if (!list || _dl_find_object(handle, &object) < 0 || !lttctf_lock(&guard))
		return;
	FOR_EACH_CHANGE(change, 0)
	{
		if (change->address >= object.dlfo_map_start &&
		    change->address < object.dlfo_map_end)
			change->address = NULL;
	}
	lttctf_unlock(&guard);
}

void *changes_unload_hook_for(void *function)
{
	if (!real_finalize)
		real_finalize = real_function_find("__cxa_finalize");
	if (function == (void *)real_finalize || function == (void *)finalize_and_forget)
		return finalize_and_forget;
	return NULL;
}
