#include "tools/analysis/analyzers/fd-table.h"

#define NODE_BITS 4
#define NODE_SIZE (1U << NODE_BITS)

struct node {
	size_t references;
	struct fd_slot slots[NODE_SIZE];
};

/* In these functions, a slot covers the numbers that differ only in their lowest `bits`. */
static void retain(struct fd_slot slot, unsigned int bits)
{
	if (slot.child && bits)
		((struct node *)slot.child)->references++;
	else if (slot.child)
		((struct description *)slot.child)->references++;
}

static void release(struct fd_slot *slot, unsigned int bits)
{
	struct node *node = slot->child;

	if (!bits) {
		description_unref(slot->child);
	} else if (node && !--node->references) {
		for (size_t i = 0; i < NODE_SIZE; i++)
			release(&node->slots[i], bits - NODE_BITS);
		free(node);
	}
	*slot = (struct fd_slot){ 0 };
}

static void close_by(struct fd_slot *slot, uint32_t exec)
{
	if (exec && (!slot->closed_by || exec < slot->closed_by))
		slot->closed_by = exec;
}

/* Makes the slot's node one that no other table has, and moves its mark down into that. */
static struct node *own_node(struct fd_slot *slot, unsigned int bits)
{
	struct node *old = slot->child;
	struct node *node = old;

	if (!old || old->references > 1) {
		node = slot->child = xcalloc(1, sizeof(*node));
		node->references = 1;
	}
	if (old && old != node) {
		old->references--;
		for (size_t i = 0; i < NODE_SIZE; i++)
			retain(node->slots[i] = old->slots[i], bits - NODE_BITS);
	}
	for (size_t i = 0; slot->closed_by && i < NODE_SIZE; i++)
		close_by(&node->slots[i], slot->closed_by);
	slot->closed_by = 0;
	return node;
}

static struct fd_slot *slot_in(struct node *node, uint32_t fd, unsigned int bits)
{
	return &node->slots[(fd >> (bits - NODE_BITS)) % NODE_SIZE];
}

struct fd_slot fd_table_find(const struct fd_table *table, uint32_t fd)
{
	const struct fd_slot *slot = &table->root;

	if ((uint64_t)fd >> table->bits)
		return (struct fd_slot){ 0 };
	for (unsigned int bits = table->bits;; bits -= NODE_BITS) {
		if (!slot->child || (slot->closed_by && slot->closed_by <= table->execs))
			return (struct fd_slot){ 0 };
		if (!bits)
			return *slot;
		slot = slot_in(slot->child, fd, bits);
	}
}

void fd_table_set(struct fd_table *table, uint32_t fd, struct description *description,
		  bool closes_on_exec)
{
	struct fd_slot *slot = &table->root;

	while ((uint64_t)fd >> table->bits) {
		struct fd_slot lower = *slot;

		*slot = (struct fd_slot){ 0 };
		table->bits += NODE_BITS;
		own_node(slot, table->bits)->slots[0] = lower;
	}
	for (unsigned int bits = table->bits; bits; bits -= NODE_BITS)
		slot = slot_in(own_node(slot, bits), fd, bits);
	description->references++;
	release(slot, 0);
	*slot = (struct fd_slot){ description, closes_on_exec ? table->execs + 1 : 0, table->era };
}

struct closing {
	uint64_t first;
	uint64_t last;
	uint32_t exec; /* 0 for now */
};

static void close_under(struct fd_slot *slot, unsigned int bits, uint64_t first,
			const struct closing *closing)
{
	uint64_t last = first + (UINT64_C(1) << bits) - 1;
	struct node *node;
	bool is_empty = true;

	if (!slot->child || last < closing->first || first > closing->last)
		return;
	if (!bits || (first >= closing->first && last <= closing->last))
		return closing->exec ? close_by(slot, closing->exec) : release(slot, bits);
	node = own_node(slot, bits);
	for (uint64_t i = 0; i < NODE_SIZE; i++) {
		if (!node->slots[i].child)
			continue;
		close_under(&node->slots[i], bits - NODE_BITS, first + (i << (bits - NODE_BITS)),
			    closing);
		is_empty = is_empty && !node->slots[i].child;
	}
	if (is_empty)
		release(slot, bits);
}

void fd_table_close(struct fd_table *table, uint32_t first, uint32_t last, bool at_exec)
{
	close_under(&table->root, table->bits, 0,
		    &(struct closing){ first, last, at_exec ? table->execs + 1 : 0 });
}

struct visit {
	uint64_t first;
	uint64_t last;
	uint32_t execs;
	void (*function)(void *user, struct description *description);
	void *user;
};

static void visit_under(const struct fd_slot *slot, unsigned int bits, uint64_t first,
			const struct visit *visit)
{
	const struct node *node = slot->child;

	if (!node || (slot->closed_by && slot->closed_by <= visit->execs) || first > visit->last ||
	    first + (UINT64_C(1) << bits) <= visit->first)
		return;
	if (!bits)
		return visit->function(visit->user, slot->child);
	for (uint64_t i = 0; i < NODE_SIZE; i++)
		visit_under(&node->slots[i], bits - NODE_BITS, first + (i << (bits - NODE_BITS)),
			    visit);
}

void fd_table_visit(const struct fd_table *table, uint32_t first, uint32_t last,
		    void (*visit)(void *user, struct description *description), void *user)
{
	visit_under(&table->root, table->bits, 0,
		    &(struct visit){ first, last, table->execs, visit, user });
}

struct fd_table fd_table_copy(const struct fd_table *table)
{
	retain(table->root, table->bits);
	return *table;
}

void fd_table_free(struct fd_table *table)
{
	release(&table->root, table->bits);
}
