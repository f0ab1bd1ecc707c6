/* Finds cycles in the order in which locks are taken, as each new pair is seen. */
#include "tools/analysis/analyzers/locks.h"

#define MAX_SEARCH_STEPS 4096
#define MAX_CYCLES 1000

static bool is_current(const struct order *order)
{
	return order->second && order->second->generation == order->second_generation;
}

/* Breadth first, so that the cycle is a shortest one. Leaves the way back in `came_from`. */
static bool has_path(struct locks *locks, struct lock *start, const struct lock *goal)
{
	struct lock *last = start;
	size_t steps = 0;

	start->search_id = ++locks->search_id;
	start->next_in_queue = NULL;
	for (struct lock *lock = start; lock; lock = lock->next_in_queue) {
		const struct order *order;

		MAP_FOR_EACH(order, &lock->successors) {
			struct lock *next = order->second;

			if (++steps > MAX_SEARCH_STEPS) {
				locks->may_lack_cycles = true;
				return false;
			}
			if (!is_current(order) || next->search_id == locks->search_id)
				continue;
			next->search_id = locks->search_id;
			next->came_from = lock;
			next->next_in_queue = NULL;
			last = last->next_in_queue = next;
			if (next == goal)
				return true;
		}
	}
	return false;
}

static void add_inversion(struct locks *locks, const struct order *order)
{
	locks->inversions = arena_extend(&locks->analysis->arena, locks->inversions,
					 locks->inversion_count, sizeof(*order));
	locks->inversions[locks->inversion_count] = *order;
	locks->inversions[locks->inversion_count++].cycle = locks->cycle_count;
}

static void add_path(struct locks *locks, const struct lock *start, const struct lock *end)
{
	if (end == start)
		return;
	add_path(locks, start, end->came_from);
	add_inversion(locks, map_find(&end->came_from->successors, KEY(end)));
}

static void add_order(struct locks *locks, const struct hold *hold, struct lock *wanted,
		      const struct stack *stack)
{
	struct order *order = map_get(&hold->lock->successors, KEY(wanted));

	if (is_current(order))
		return;
	*order = (struct order){ hold->lock,	     wanted,	  wanted->generation,
				 hold->user->thread, hold->stack, .second_stack = stack };
	if (locks->cycle_count == MAX_CYCLES || !has_path(locks, wanted, hold->lock))
		return;
	locks->cycle_count++;
	add_path(locks, wanted, hold->lock);
	add_inversion(locks, order);
}

void lock_order_add(struct locks *locks, const struct lock_user *user, struct lock *wanted,
		    bool is_shared, const struct stack *stack)
{
	const struct hold *hold = lock_hold_by(wanted, user) ? NULL : TAILQ_FIRST(&user->holds);

	for (int i = 0; hold && i < MAX_ORDERED_HOLDS; i++, hold = TAILQ_NEXT(hold, of_user)) {
		if (!is_shared || !hold->is_shared)
			add_order(locks, hold, wanted, stack);
	}
	locks->has_unordered_holds |= hold != NULL;
}
