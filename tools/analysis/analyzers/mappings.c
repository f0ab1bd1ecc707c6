#include "tools/analysis/analyzers/mappings.h"

#include <search.h>
#include <sys/mman.h>
#include <sys/param.h>

#define PAGE 4096

enum { MAP = 1, UNMAP, RELEASE_FOR_REMAP, REMAP, PROTECT, MOVE_BREAK, ALLOCATE, RESIZE };

/* What one call made. Later calls may cut it into pieces. */
struct mapping {
	struct mapping_site *site;
	uint64_t address;
	uint64_t accessible_bytes;
	size_t pieces;
	bool is_watched;
};

struct range {
	uint64_t start;
	uint64_t end;
};

struct piece {
	struct range range; /* first, as it is the tree's key */
	struct mapping *mapping;
	bool is_accessible;
};

/* What was found in a range that was given up. */
struct removed {
	uint64_t known_bytes;
	enum memory_type type;
	bool is_accessible;
	bool is_allocators;
};

struct mapping_thread {
	struct range latest; /* what it has mapped since its last allocation */
	struct mapping_site *latest_site;
	struct removed for_remap;
	bool has_released;
};

static int classify(const struct event_class *class)
{
	static const struct operation_row rows[] = {
		{ "mmap", MAP },
		{ "munmap", UNMAP },
		{ "mremap_release", RELEASE_FOR_REMAP },
		{ "mremap", REMAP },
		{ "mprotect", PROTECT },
		{ "sbrk", MOVE_BREAK },
		{ "malloc calloc aligned_alloc memalign posix_memalign valloc pvalloc", ALLOCATE },
		{ "realloc", RESIZE },
		{ 0 },
	};

	/* System calls would add those of malloc(), the loader and the tracer. */
	return class->label && class->label->is_system_call ? 0 :
							      event_class_operation(class, rows);
}

const char *memory_type_name(enum memory_type type)
{
	static const char *const names[] = {
		[MEMORY_ANONYMOUS] = "anonymous", [MEMORY_SHARED] = "shared", [MEMORY_FILE] = "file"
	};

	return names[type];
}

/* Ranges that overlap are equal, so a search finds some piece of a range. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *one = left, *other = right;

	return one->end <= other->start ? -1 : one->start >= other->end;
}

static struct range range_of(uint64_t start, uint64_t size)
{
	return (struct range){ start, start + MIN(size, UINT64_MAX - start) };
}

static uint64_t in_pages(uint64_t size)
{
	return (size + PAGE - 1) / PAGE * PAGE;
}

static uint64_t size_of(struct range range)
{
	return range.end - range.start;
}

static void **tree_of(const struct event *event)
{
	return &event->process->slots[PROCESS_MAPPINGS];
}

static void add_piece(const struct event *event, struct piece piece)
{
	piece.mapping->pieces++;
	must_have(tsearch(memcpy(xcalloc(1, sizeof(piece)), &piece, sizeof(piece)), tree_of(event),
			  compare_ranges));
}

static void free_piece(void *item)
{
	struct piece *piece = item;

	if (!--piece->mapping->pieces)
		free(piece->mapping);
	free(piece);
}

/* Returns some piece in the range, from which what lay outside it has been cut off; or NULL. */
static struct piece *piece_within(const struct event *event, struct range range)
{
	struct piece **found =
		size_of(range) ? tfind(&range, tree_of(event), compare_ranges) : NULL;
	struct piece *piece = found ? *found : NULL;
	struct piece before, after;

	if (!piece)
		return NULL;
	before = after = *piece;
	piece->range.start = before.range.end = MAX(range.start, piece->range.start);
	piece->range.end = after.range.start = MIN(range.end, piece->range.end);
	if (size_of(before.range))
		add_piece(event, before);
	if (size_of(after.range))
		add_piece(event, after);
	return piece;
}

static void adjust(struct mappings *mappings, const struct event *event, struct mapping *mapping,
		   uint64_t bytes)
{
	struct mapping_site *site = mapping->site;
	struct amount change = { bytes, -(uint64_t)(mapping->accessible_bytes != 0) };

	mapping->accessible_bytes += bytes;
	change.blocks += mapping->accessible_bytes != 0;
	amount_add(&site->live, change);
	if (event->is_counted && (int64_t)bytes > 0) {
		amount_add(&site->mapped, change);
		site->peak_bytes = MAX(site->peak_bytes, site->live.bytes);
	}
	if (mapping->is_watched && !site->is_allocators)
		memory_tell(&mappings->watcher,
			    &(struct memory_change){ event, event->process, site->type, site->stack,
						     &site->watched, mapping->address, change });
}

static void set_access(struct mappings *mappings, const struct event *event, struct piece *piece,
		       bool is_accessible)
{
	uint64_t bytes = is_accessible ? size_of(piece->range) : -size_of(piece->range);

	if (piece->is_accessible == is_accessible)
		return;
	piece->is_accessible = is_accessible;
	mappings->reserved_bytes -= bytes;
	adjust(mappings, event, piece->mapping, bytes);
}

static struct removed remove_range(struct mappings *mappings, const struct event *event,
				   struct range range)
{
	struct removed removed = { .type = MEMORY_ANONYMOUS, .is_accessible = true };
	struct piece *piece;

	while ((piece = piece_within(event, range))) {
		const struct mapping_site *site = piece->mapping->site;

		removed = (struct removed){ removed.known_bytes + size_of(piece->range), site->type,
					    piece->is_accessible, site->is_allocators };
		set_access(mappings, event, piece, false);
		mappings->reserved_bytes -= size_of(piece->range);
		tdelete(piece, tree_of(event), compare_ranges);
		free_piece(piece);
	}
	return removed;
}

static bool is_in_allocator(const struct stack *stack)
{
	static const char *const libraries[] = { "libjemalloc", "libmimalloc", "libtcmalloc" };

	for (size_t i = 0; stack && stack->count && i < ARRAY_SIZE(libraries); i++) {
		if (location_is_in(stack->locations[0], libraries[i]))
			return true;
	}
	return false;
}

static struct mapping_thread *thread_of(struct mappings *mappings, const struct event *event)
{
	void **slot = &event->thread->slots[THREAD_MAPPINGS];

	return *slot = *slot ?:
			       arena_alloc(&mappings->analysis->arena,
					   sizeof(struct mapping_thread));
}

/* It replaces what was there, as with MAP_FIXED or after a munmap() that was not seen. */
static void add_mapping(struct mappings *mappings, const struct event *event, struct range range,
			struct removed like)
{
	const struct stack *stack = event_stack(event);
	struct mapping_thread *thread = thread_of(mappings, event);
	struct mapping_site *site;
	struct mapping *mapping;

	if (!size_of(range))
		return;
	remove_range(mappings, event, range);
	site = DICTIONARY_GET(&mappings->sites, struct mapping_site, KEY(event->process),
			      KEY(stack), like.type);
	site->process = event->process;
	site->stack = stack;
	site->type = like.type;
	site->is_allocators |= like.is_allocators || is_in_allocator(stack);
	mapping = xcalloc(1, sizeof(*mapping));
	*mapping = (struct mapping){ site, range.start,
				     .is_watched = memory_is_watched(&mappings->watcher,
								     mappings->analysis, event) };
	add_piece(event, (struct piece){ range, mapping, like.is_accessible });
	if (like.is_accessible)
		adjust(mappings, event, mapping, size_of(range));
	else
		mappings->reserved_bytes += size_of(range);
	thread->latest = range;
	thread->latest_site = site;
}

static void map(struct mappings *mappings, const struct event *event, struct range range)
{
	uint64_t flags = event_number(event, FIELD_FLAGS);
	struct removed like = { .type = flags & MAP_SHARED ? MEMORY_SHARED : MEMORY_ANONYMOUS,
				.is_accessible = event_number(event, FIELD_PROTECTION) };

	if (!(flags & MAP_ANONYMOUS))
		like.type = MEMORY_FILE;
	add_mapping(mappings, event, range, like);
}

static void unmap(struct mappings *mappings, const struct event *event, struct range range)
{
	/* In a process that was traced from its start, an unknown range is most likely a hole. */
	bool may_be_older = event->process->is_attached || event->process->image->is_forked ||
			    mappings->heaps->unknown_frees;

	mappings->has_unmaps = true;
	if (!remove_range(mappings, event, range).known_bytes && may_be_older)
		memory_tell(&mappings->watcher,
			    &(struct memory_change){ event, event->process, MEMORY_ANONYMOUS,
						     .address = range.start });
}

/* The call takes the mapping over, as realloc() does a block, but not what is older than the trace.
 */
static void remap(struct mappings *mappings, const struct event *event, struct range old)
{
	struct mapping_thread *thread = thread_of(mappings, event);
	bool keeps_old = event_number(event, FIELD_FLAGS) & MREMAP_DONTUNMAP || !size_of(old);
	struct range new = range_of(event_number(event, FIELD_RESULT),
				    in_pages(event_number(event, FIELD_NEW_LENGTH)));
	struct removed removed = { .type = size_of(old) ? MEMORY_ANONYMOUS : MEMORY_SHARED,
				   .is_accessible = true };

	if (!keeps_old) {
		removed = thread->has_released ? thread->for_remap :
						 remove_range(mappings, event, old);
		new.start += MIN(size_of(old) - removed.known_bytes, size_of(new));
	}
	thread->has_released = false;
	add_mapping(mappings, event, new, removed);
}

/* Each piece is passed once, in no order. It is out of the tree until all have been found. */
static void protect(struct mappings *mappings, const struct event *event, struct range range)
{
	struct buffer found = { 0 };
	struct piece *piece;

	while ((piece = piece_within(event, range))) {
		set_access(mappings, event, piece, event_number(event, FIELD_PROTECTION));
		tdelete(piece, tree_of(event), compare_ranges);
		buffer_add(&found, &piece, sizeof(void *));
	}
	for (size_t i = 0; i < found.size / sizeof(void *); i++)
		must_have(tsearch(((void **)found.data)[i], tree_of(event), compare_ranges));
	free(found.data);
}

static void move_break(struct mappings *mappings, const struct event *event)
{
	uint64_t old_break = event_number(event, FIELD_RESULT);
	uint64_t increment = event_number(event, FIELD_LENGTH);

	if ((int64_t)increment < 0)
		unmap(mappings, event, range_of(old_break + increment, -increment));
	else
		add_mapping(mappings, event, range_of(old_break, increment),
			    (struct removed){ .type = MEMORY_ANONYMOUS, .is_accessible = true });
}

/* An allocator maps memory in the call that first gives some of it out. */
static void check_allocation(struct mappings *mappings, const struct event *event, enum field field)
{
	struct mapping_thread *thread = event->thread->slots[THREAD_MAPPINGS];
	struct mapping_site *site = thread ? thread->latest_site : NULL;
	struct range block;

	if (!site)
		return;
	thread->latest_site = NULL;
	block = range_of(event_number(event, field), 1);
	/* libc's allocator may have been given the address of a mapping that is gone. */
	if (site->is_allocators || compare_ranges(&block, &thread->latest) ||
	    !tfind(&block, tree_of(event), compare_ranges))
		return;
	site->is_allocators = true;
	if (site->watched)
		memory_tell(&mappings->watcher,
			    &(struct memory_change){
				    event, event->process, site->type, site->stack, &site->watched,
				    .amount = { -site->live.bytes, -site->live.blocks } });
}

static void on_event(void *state, const struct event *event)
{
	struct mappings *mappings = state;
	uint64_t length = in_pages(event_number(event, FIELD_LENGTH));
	struct range range;

	if (event->operation >= ALLOCATE)
		return check_allocation(mappings, event,
					event->operation == RESIZE ? FIELD_RESULT : FIELD_POINTER);
	if (event_number(event, FIELD_RESULT) == -1)
		return;
	range = range_of(event_number(event, FIELD_MAPPING), length);
	switch (event->operation) {
	case MAP:
		return map(mappings, event, range_of(event_number(event, FIELD_RESULT), length));
	case UNMAP:
		return unmap(mappings, event, range);
	case RELEASE_FOR_REMAP:
		thread_of(mappings, event)->for_remap = remove_range(mappings, event, range);
		thread_of(mappings, event)->has_released = true;
		return;
	case REMAP:
		return remap(mappings, event, range);
	case PROTECT:
		return protect(mappings, event, range);
	default:
		return move_break(mappings, event);
	}
}

static void start(void *state)
{
	struct mappings *mappings = state;

	mappings->heaps = analysis_add(mappings->analysis, &heap_analyzer);
}

static void end_process(void *state, struct process *process)
{
	(void)state;
	tdestroy(process->slots[PROCESS_MAPPINGS], free_piece);
	process->slots[PROCESS_MAPPINGS] = NULL;
}

static void free_mappings(void *state)
{
	struct mappings *mappings = state;

	FOR_EACH_VALUE(struct process, process, &mappings->analysis->processes)
		end_process(state, process);
	dictionary_free(&mappings->sites);
}

const struct analyzer mapping_analyzer = {
	.size = sizeof(struct mappings),
	.classify = classify,
	.event = on_event,
	.start = start,
	.process_end = end_process,
	.free = free_mappings,
};

bool mappings_are_known(const struct mappings *mappings, const struct report *report)
{
	const struct analysis *analysis = report->analysis;
	struct shortfall shortfall = { 0 };
	bool are_chosen;

	shortfall_find(&shortfall, analysis->merge.set, &analysis->facts, "mappings");
	are_chosen = shortfall.is_known && !shortfall.has_none;
	shortfall_free(&shortfall);
	return are_chosen || mappings->sites.count;
}

bool mappings_check(const struct mappings *mappings, struct report *report)
{
	bool has_heap = heap_check(mappings->heaps, report);

	if (mappings->sites.count && !mappings->has_unmaps)
		report_note_if_unsure(
			report,
			"The trace has no call of munmap. If that was not recorded, all mappings count as in use; record with -e @memory.");
	report->has_no_data = !has_heap && !mappings->sites.count;
	return !report->has_no_data;
}
