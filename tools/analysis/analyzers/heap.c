#include "tools/analysis/analyzers/heap.h"

#include "tools/analysis/analyzers/built-in-allocators.h"

enum { ALLOCATE = 1, ALLOCATE_ARRAY, RELEASE_FOR_RESIZE, RESIZE, FREE };

struct block {
	struct site *site;
	uint64_t size : 61;
	uint64_t is_watched : 1;
	uint64_t is_counted : 1;
	uint64_t is_after_scan : 1;
};

static int classify(const struct event_class *class)
{
	static const struct operation_row rows[] = {
		{ "malloc aligned_alloc memalign posix_memalign valloc pvalloc", ALLOCATE },
		{ "calloc", ALLOCATE_ARRAY },
		{ "realloc_release", RELEASE_FOR_RESIZE },
		{ "realloc", RESIZE },
		{ "free", FREE },
		{ 0 },
	};

	return event_class_operation(class, rows);
}

static struct heap *own_heap(struct heaps *heaps, struct process *process)
{
	const struct ctf_scan *scan = process->end ? process->end->scan : NULL;

	if (!process->slots[PROCESS_HEAP])
		process->slots[PROCESS_HEAP] = arena_copy(
			&heaps->analysis->arena,
			&(struct heap){ process, .blocks = MAP_OF(struct block),
					.scan = scan && scan->time <= heaps->analysis->end ? scan :
											     NULL },
			sizeof(struct heap));
	return process->slots[PROCESS_HEAP];
}

/* A child of vfork() works on its parent's heap, unless the parent has had its last event. */
static struct heap *heap_of(struct heaps *heaps, struct process *process)
{
	while (process->image->is_vforked && process->parent &&
	       !own_heap(heaps, process->parent)->has_ended)
		process = process->parent;
	return own_heap(heaps, process);
}

/* A site that has not changed since the latest peak still holds what it held then. */
static void save_amount_at_peak(const struct heap *heap, struct site *site)
{
	if (site->peak_number != heap->peak_number) {
		site->peak_number = heap->peak_number;
		site->at_peak = site->live;
	}
}

static void adjust_live(struct heaps *heaps, struct heap *heap, const struct event *event,
			const struct block *block, struct amount amount)
{
	struct site *site = block->site;

	save_amount_at_peak(heap, site);
	amount_add(&site->live, amount);
	amount_add(&heap->live, amount);
	heaps->live_bytes += amount.bytes;
	if (block->is_watched)
		memory_tell(&heaps->watcher,
			    &(struct memory_change){ event, heap->process, MEMORY_HEAP, site->stack,
						     &site->watched, map_key(block), amount });
}

/* What a block stands for, which is more than itself if it was sampled. */
static struct amount amount_of(const struct heap *heap, const struct block *block)
{
	const uint64_t *weight =
		heap->weights.count ? map_find(&heap->weights, map_key(block)) : NULL;

	return weight ? (struct amount){ block->size * *weight, *weight } :
			(struct amount){ block->size, 1 };
}

static void subtract_block(struct heaps *heaps, struct heap *heap, const struct event *event,
			   const struct block *block)
{
	struct amount amount = amount_of(heap, block);

	if (amount.blocks > 1)
		map_remove(&heap->weights, map_find(&heap->weights, map_key(block)));
	adjust_live(heaps, heap, event, block, (struct amount){ -amount.bytes, -amount.blocks });
}

static void update_peak(struct heap *heap, const struct event *event)
{
	if (event->is_counted && heap->live.bytes > heap->peak.bytes) {
		heap->peak = heap->live;
		heap->peak_time = event->time;
		heap->peak_number++;
	}
}

static struct site *site_of(struct heap *heap, const struct stack *stack)
{
	struct site **site = map_get(&heap->sites_by_stack, KEY(stack));

	if (!*site) {
		*site = DICTIONARY_GET(&heap->sites, struct site, KEY(stack));
		(*site)->stack = stack;
	}
	return *site;
}

static void allocate(struct heaps *heaps, struct heap *heap, const struct event *event,
		     uint64_t address, uint64_t size)
{
	uint64_t weight = event_value(event, FIELD_WEIGHT) ? event_number(event, FIELD_WEIGHT) : 1;
	struct block *block;
	struct site *site;

	if (!address || !weight)
		return;
	site = site_of(heap, event_stack(event));
	site->allocator = event->label->libc_name;
	site->is_from_calloc = event->operation == ALLOCATE_ARRAY;
	heaps->has_stacks |= site->stack != NULL;
	block = map_get(&heap->blocks, address);
	/* Its free was lost, or went past the shim. */
	if (block->site)
		subtract_block(heaps, heap, event, block);
	*block = (struct block){ site, size,
				 memory_is_watched(&heaps->watcher, heaps->analysis, event),
				 event->is_counted, heap->scan && event->time > heap->scan->time };
	event->thread->slots[THREAD_LATEST_BLOCK] = (void *)address;
	if (weight > 1)
		*(uint64_t *)map_get(&heap->weights, address) = weight;
	adjust_live(heaps, heap, event, block, amount_of(heap, block));
	if (event->is_counted) {
		amount_add(&site->allocated, amount_of(heap, block));
		amount_add(&heap->allocated, amount_of(heap, block));
	}
	update_peak(heap, event);
}

/* A forked child's copy of a block is not followed: the block is its parent's to answer for. */
static void release(struct heaps *heaps, struct heap *heap, const struct event *event)
{
	uint64_t address = event_number(event, FIELD_POINTER);
	struct block *block = map_find(&heap->blocks, address);
	void **latest = &event->thread->slots[THREAD_LATEST_BLOCK];

	if (block && block->is_counted && KEY(*latest) == address)
		amount_add(&block->site->temporary, (struct amount){ block->size, 1 });
	if (address)
		*latest = NULL;
	if (block) {
		subtract_block(heaps, heap, event, block);
		map_remove(&heap->blocks, block);
	} else if (address) {
		heaps->unknown_frees +=
			!heap->process->image->is_forked && !heap->process->is_attached;
		heaps->late_vfork_frees += heap->process->image->is_vforked;
		memory_tell(&heaps->watcher,
			    &(struct memory_change){ event, heap->process, .address = address });
	}
}

/* After realloc_release, the old address may already be another thread's block. */
static void resize(struct heaps *heaps, struct heap *heap, const struct event *event)
{
	uint64_t address = event_number(event, FIELD_RESULT);
	uint64_t size = event_number(event, FIELD_SIZE);
	void **released = &event->thread->slots[THREAD_RELEASED];

	if ((address || !size) && KEY(*released) != (uint64_t)event_number(event, FIELD_POINTER))
		release(heaps, heap, event);
	*released = NULL;
	allocate(heaps, heap, event, address, size);
}

static void on_event(void *state, const struct event *event)
{
	struct heaps *heaps = state;
	struct heap *heap = heap_of(heaps, event->process);
	uint64_t size = event_number(event, FIELD_SIZE);

	heaps->event_count++;
	heaps->lacks_threads |= event->thread->tid < 0;
	heaps->has_frees |= event->operation == FREE;
	heaps->analysis->facts.has_sampled_heap |= event->class->fields[FIELD_WEIGHT] >= 0;
	/* A range may begin at its peak. */
	update_peak(heap, event);
	/* After a failure of posix_memalign(), LTTng gives whatever the pointer held. */
	if (event->class->lttng && event->operation == ALLOCATE &&
	    event_number(event, FIELD_RESULT))
		return;
	if (event->operation == ALLOCATE_ARRAY)
		size *= event_number(event, FIELD_MEMBERS);
	if (event->operation == RELEASE_FOR_RESIZE)
		event->thread->slots[THREAD_RELEASED] = (void *)event_number(event, FIELD_POINTER);
	if (event->operation == ALLOCATE || event->operation == ALLOCATE_ARRAY)
		allocate(heaps, heap, event, event_number(event, FIELD_POINTER), size);
	else if (event->operation == RESIZE)
		resize(heaps, heap, event);
	else
		release(heaps, heap, event);
}

static void add_to_totals(struct heaps *heaps, const struct heap *heap, struct site *site)
{
	struct site_total *total =
		DICTIONARY_GET(&heaps->totals, struct site_total, KEY(site->stack));

	save_amount_at_peak(heap, site);
	total->stack = site->stack;
	amount_add(&total->allocated, site->allocated);
	amount_add(&total->temporary, site->temporary);
}

static void add_to_leaks(struct heaps *heaps, const struct process *process,
			 const struct site *site, enum block_kind kind)
{
	const struct stack *stack = same_lines_first(&heaps->same_lines, site->stack);
	struct leak *leak = DICTIONARY_GET(&heaps->leaks, struct leak, KEY(stack), kind);

	leak->stack = stack;
	leak->kind = kind;
	leak->allocator = site->allocator;
	leak->is_from_calloc = site->is_from_calloc;
	amount_add(&leak->amount, site->leaked[kind]);
	if (leak->last_in != process && !leak->processes++)
		leak->first_in = process;
	leak->last_in = process;
}

static const struct suppression *entry_for(struct suppression_matcher *matcher, struct site *site,
					   enum block_kind kind)
{
	if (!site->has_entries) {
		site->entries[BLOCK_LOST] =
			suppression_for(matcher, site->allocator, site->stack, SUPPRESS_DEFINITE);
		site->entries[BLOCK_INDIRECT] =
			suppression_for(matcher, site->allocator, site->stack, SUPPRESS_INDIRECT);
		site->has_entries = true;
	}
	return site->entries[kind];
}

/*
 * Gives the entry for each block that a suppressed one leads to. LeakSanitizer leaves those out,
 * and valgrind has no error for them if the block at their head is suppressed.
 */
static struct map find_suppressed(struct analysis *analysis, const struct heap *heap,
				  const struct block_kinds *kinds)
{
	struct suppression_matcher matcher = { analysis->suppressions,
					       .symbols = &analysis->symbols };
	struct map entries = { 0 };

	if (!analysis->suppressions || !analysis->suppressions->count || !kinds->link_count)
		return entries;
	for (size_t i = 0; i < kinds->link_count; i++) {
		uint64_t address = kinds->links[i].from;
		const struct block *block = map_find(&heap->blocks, address);
		enum block_kind kind = block_kind_at(kinds, address);
		const struct suppression *entry =
			block && !block->is_after_scan && block_kind_is_lost(kind) ?
				entry_for(&matcher, block->site, kind) :
				NULL;

		if (entry && (entry->pattern || kind == BLOCK_LOST))
			*(const struct suppression **)map_get(&entries, address) = entry;
	}
	suppression_matcher_free(&matcher);
	block_kinds_spread(kinds, &entries);
	return entries;
}

static void count_leaked_blocks(struct heaps *heaps, struct heap *heap)
{
	/* An exec leaves a parent's heap as it is. */
	bool is_dropped = heap->process->has_execed && !heap->process->image->is_vforked;
	struct block_kinds kinds = block_kinds_of(heap->scan ?: &(struct ctf_scan){ 0 });
	struct map suppressed = find_suppressed(heaps->analysis, heap, &kinds);
	struct block *block;

	MAP_FOR_EACH(block, &heap->blocks) {
		enum block_kind kind = block->is_after_scan ? BLOCK_UNKNOWN :
							      block_kind_at(&kinds, map_key(block));
		const void **entry =
			block_kind_is_lost(kind) ? map_find(&suppressed, map_key(block)) : NULL;

		if (!block->is_counted)
			continue;
		amount_add(is_dropped ? &heaps->dropped_by_exec :
			   entry      ? map_get(&heaps->behind_suppressed, KEY(*entry)) :
					&block->site->leaked[kind],
			   amount_of(heap, block));
		heap->has_unscanned |= !is_dropped && kind == BLOCK_UNKNOWN &&
				       !(block->is_after_scan && kinds.count);
	}
	map_free(&suppressed);
	block_kinds_free(&kinds);
}

static void end_process(void *state, struct process *process)
{
	struct heaps *heaps = state;
	struct heap *heap = own_heap(heaps, process);

	heap->has_ended = true;
	if (!heaps->analysis->ignores_leaks)
		count_leaked_blocks(heaps, heap);
	FOR_EACH_VALUE(struct site, site, &heap->sites) {
		add_to_totals(heaps, heap, site);
		for (enum block_kind kind = 0; kind < BLOCK_KIND_COUNT; kind++) {
			if (site->leaked[kind].blocks)
				add_to_leaks(heaps, process, site, kind);
		}
	}
	heaps->live_bytes -= heap->live.bytes;
	map_free(&heap->blocks);
	map_free(&heap->weights);
	map_free(&heap->sites_by_stack);
	if (heaps->peak_heap && heaps->peak_heap->peak.bytes >= heap->peak.bytes) {
		dictionary_free(&heap->sites);
		return;
	}
	if (heaps->peak_heap)
		dictionary_free(&heaps->peak_heap->sites);
	heaps->peak_heap = heap;
}

static void start_heaps(void *state)
{
	((struct heaps *)state)->behind_suppressed = MAP_OF(struct amount);
}

static void free_heaps(void *state)
{
	struct heaps *heaps = state;

	if (heaps->peak_heap)
		dictionary_free(&heaps->peak_heap->sites);
	dictionary_free(&heaps->totals);
	dictionary_free(&heaps->leaks);
	map_free(&heaps->behind_suppressed);
	same_lines_free(&heaps->same_lines);
}

const struct analyzer heap_analyzer = {
	.size = sizeof(struct heaps),
	.classify = classify,
	.event = on_event,
	.start = start_heaps,
	.process_end = end_process,
	.free = free_heaps,
};

static void note_untraced(struct report *report, const char *program)
{
	report_note(report, "Left out: %.500s, which could not be traced.", program);
	for (struct total *total = report->totals; total < report->totals + report->total_count;
	     total++) {
		if (total->number == UNKNOWN_FIGURE)
			continue;
		total->may_be_more = true;
		total->margin = 0;
		total->remark = "a program that was started could not be traced";
	}
}

bool heap_check(const struct heaps *heaps, struct report *report)
{
	built_in_allocators_notice(heaps->analysis);
	report->is_estimate = report->analysis->facts.has_sampled_heap;
	if (!heaps->event_count) {
		report->has_no_data = true;
		report->headline =
			heaps->analysis->facts.has_sampled_heap ?
				"No allocation was sampled. To see some, record with -e @memory --stacks and a smaller --sample-bytes." :
				"The trace has no allocations. To see them, record with -e @memory --stacks.";
		return false;
	}
	if (heaps->analysis->facts.untraced)
		note_untraced(report, heaps->analysis->facts.untraced);
	if (heaps->analysis->has_lttng_events)
		report_note(
			report,
			"LTTng records at most the caller of each allocation, so what LTTng and libc keep for themselves counts too.");
	else if (!heaps->has_stacks && heaps->totals.count)
		report_note(
			report,
			"The trace has no stacks. To see where, and to tell libc's own blocks from the program's, record with --stacks.");
	if (!heaps->has_frees)
		report_note_if_unsure(
			report,
			"The trace has no call of free. If that was not recorded, freed blocks count as in use; record with -e @memory.");
	if (heaps->unknown_frees && !heaps->analysis->facts.has_sampled_heap)
		report_note(
			report,
			"%s freed whose allocation is not in the trace, so older blocks may be missing here too.",
			report_count(report, heaps->unknown_frees, "block was", "blocks were"));
	if (heaps->late_vfork_frees)
		report_note(
			report,
			"%s freed by a child of vfork after its parent's last event, and may still count as in use; record with -e @process too.",
			report_count(report, heaps->late_vfork_frees, "block was", "blocks were"));
	return true;
}
