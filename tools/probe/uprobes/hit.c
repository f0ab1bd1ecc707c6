#include "tools/probe/uprobes/hit.h"

#include <errno.h>

#include "tools/common/map.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/uprobes/opening.h"
#include "tools/remote/memory.h"

#define CUT_MARK "...(cut)"
#define MAX_OPEN_SPANS 65536
/* An exit may be of a call that began before the recording, so it must not search far. */
#define MAX_SEARCH 1024

struct open_span {
	unsigned int session;
	const struct uprobe *uprobe; /* at which it began */
	uint64_t stack_pointer; /* these two are a function's */
	uint64_t return_address;
	struct span span;
};

struct thread_hits {
	struct map believed; /* the id of an event, by batch and CPU */
	struct open_span *spans;
	size_t count;
	size_t capacity;
};

struct hit {
	struct thread *thread;
	const struct batch *batch;
	const struct uprobe *uprobe;
	unsigned int session;
	uint64_t stack_pointer;
	uint64_t slots[2 * LTTCTF_USDT_MAX_ARGUMENTS];
	unsigned int slot_count;
	uint64_t last_value;
	uint64_t module_base;
	const struct remote_stack *stack; /* or NULL */
};

static uint64_t take_word(const char **at)
{
	uint64_t word;

	memcpy(&word, *at, sizeof(word));
	*at += sizeof(word);
	return word;
}

/* The kernel gives zeros for what it cannot read. */
static void add_string(struct hit *hit, uint64_t address, const char *bytes, char *room)
{
	size_t size = batch_string_size(hit->batch);
	const char *text = address ? bytes : NULL;

	if (text && !*text && !remote_read(hit->thread->tid, address, room, 1) && errno == EFAULT) {
		text = "(bad address)";
	} else if (text && !memchr(text, '\0', size)) {
		memcpy(mempcpy(room, text, size), CUT_MARK, sizeof(CUT_MARK));
		text = room;
	}
	hit->slots[hit->slot_count++] = (uintptr_t)text;
	hit->slots[hit->slot_count++] = UINT64_MAX;
}

static void read_arguments(struct hit *hit, const char *words, const struct remote_registers *state)
{
	/* From the numbers in instructions to libunwind's. */
	static const uint8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	static char rooms[LTTCTF_USDT_MAX_ARGUMENTS]
			 [STRING_WORDS * sizeof(uint64_t) + sizeof(CUT_MARK)];
	const char *string = words + hit->batch->words * sizeof(uint64_t);
	const struct uprobe *uprobe = hit->uprobe;
	uint64_t registers[LTTCTF_USDT_REGISTERS];

	for (int i = 0; i < LTTCTF_USDT_REGISTERS; i++)
		registers[i] = state->values[numbers[i]];
	hit->stack_pointer = registers[LTTCTF_USDT_SP];
	hit->module_base = state->values[REMOTE_PC] - uprobe->address;
	for (unsigned int i = 0; i < uprobe->arguments.count; i++) {
		const struct lttctf_usdt_argument *argument = &uprobe->arguments.items[i];
		uint64_t value = argument->place == LTTCTF_USDT_MEMORY ?
					 take_word(&words) :
					 lttctf_usdt_evaluate(argument, registers) +
						 (argument->symbol ? hit->module_base : 0);

		hit->last_value = lttctf_extend(value, argument->type);
		if (uprobe->strings >> i & 1) {
			add_string(hit, value, string, rooms[i]);
			string += batch_string_size(hit->batch);
		} else {
			hit->slots[hit->slot_count++] = hit->last_value;
		}
	}
}

static void remove_spans(struct thread_hits *hits, size_t first, size_t count)
{
	hits->count -= count;
	memmove(&hits->spans[first], &hits->spans[first + count],
		(hits->count - first) * sizeof(*hits->spans));
}

static void begin(const struct hit *hit, uint64_t return_address)
{
	struct thread_hits *hits = hit->thread->uprobe_hits;
	const struct event_type *type = hit->uprobe->type;
	struct open_span *open;
	struct verdict verdict;

	if (hits->count == MAX_OPEN_SPANS)
		remove_spans(hits, 0, MAX_OPEN_SPANS / 2);
	hits->spans = xgrow(hits->spans, &hits->capacity, hits->count + 1, sizeof(*open));
	open = &hits->spans[hits->count++];
	*open = (struct open_span){ hit->session, hit->uprobe, .return_address = return_address,
				    .stack_pointer = return_address ? hit->stack_pointer : 0 };
	open->span.begin_ns = probe_now();
	open->span.considered = rules_sessions_for(hit->thread->process, type) & 1U << hit->session;
	verdict = rules_judge(hit->thread, type, hit->slots, open->span.considered, &open->span);
	open->span.recorded = verdict.sessions;
	emit_verdict(hit->thread, verdict, type, hit->slots, hit->stack);
}

static void end(const struct hit *hit, struct span *span, const struct event_type *type,
		const uint64_t *slots)
{
	emit_verdict(hit->thread,
		     rules_judge_end(hit->thread, type, slots, 1U << hit->session, span), type,
		     slots, NULL);
}

#define FOR_EACH_OPEN_SPAN(index, hits) \
	for (size_t index = (hits)->count; (index)-- && (hits)->count - (index) <= MAX_SEARCH;)

static void end_usdt_span(const struct hit *hit)
{
	struct thread_hits *hits = hit->thread->uprobe_hits;
	struct span span = { 0 };

	FOR_EACH_OPEN_SPAN(i, hits)
	{
		if (hits->spans[i].session == hit->session &&
		    hits->spans[i].uprobe->span_key == hit->uprobe->span_key) {
			span = hits->spans[i].span;
			remove_spans(hits, i, 1);
			break;
		}
	}
	end(hit, &span, hit->uprobe->type, hit->slots);
}

static bool is_at_frame(const struct hit *hit, const struct open_span *open)
{
	return open->session == hit->session && open->stack_pointer == hit->stack_pointer;
}

/* Another call in the same place on the stack has made a tail call, or was left by a jump. */
static void enter_function(struct hit *hit)
{
	struct thread_hits *hits = hit->thread->uprobe_hits;
	uint64_t return_address = hit->last_value;

	FOR_EACH_OPEN_SPAN(i, hits)
	{
		const struct open_span *open = &hits->spans[i];
		bool is_same_call = open->return_address == return_address;

		if (!is_at_frame(hit, open))
			continue;
		if (is_same_call && open->uprobe == hit->uprobe && hit->uprobe->starts_loop)
			return;
		if (!is_same_call || open->uprobe == hit->uprobe)
			remove_spans(hits, i, 1);
	}
	hit->slots[hit->slot_count - 1] = hit->stack_pointer;
	begin(hit, return_address);
}

static void end_function(const struct hit *hit, struct open_span *open)
{
	const struct event_type *type = open->uprobe->end_with_result;
	const struct uprobe *exit = hit->uprobe;
	uint8_t result = open->uprobe->result;
	uint64_t slots[3];
	uint64_t *slot = slots;

	if (!type || exit->kind != UPROBE_RETURN ||
	    (result == LTTCTF_TYPE_STRING && !exit->strings))
		type = open->uprobe->end_without_result;
	else if (result == LTTCTF_TYPE_STRING)
		slot = mempcpy(slot, &hit->slots[1], 2 * sizeof(*slot));
	else
		*slot++ = lttctf_extend(hit->last_value, result);
	*slot = hit->stack_pointer;
	end(hit, &open->span, type, slots);
}

/* It ends the functions that have passed control on by tail calls, too. */
static void leave_function(const struct hit *hit)
{
	struct thread_hits *hits = hit->thread->uprobe_hits;
	const struct uprobe *exit = hit->uprobe;

	if (exit->kind == UPROBE_JUMP &&
	    hit->last_value - hit->module_base - exit->body < exit->body_size)
		return;
	FOR_EACH_OPEN_SPAN(i, hits)
	{
		if (is_at_frame(hit, &hits->spans[i]) &&
		    hits->spans[i].return_address == hit->slots[0]) {
			end_function(hit, &hits->spans[i]);
			remove_spans(hits, i, 1);
		}
	}
}

static void handle(struct hit *hit, const char *record)
{
	static struct remote_stack stack;
	const char *at = record + sizeof(uint32_t) + RECORD_HEADER_SIZE;
	struct remote_registers registers;
	const uint64_t *rest;
	uint32_t size;

	memcpy(&size, record, sizeof(size));
	rest = (const void *)(record + sizeof(size) + size);
	if (*rest++ != PERF_SAMPLE_REGS_ABI_64)
		return;
	registers = remote_registers_from_perf(rest);
	rest += __builtin_popcountll(REMOTE_PERF_REGISTERS);
	hit->uprobe = &hit->batch->plan->items[take_word(&at)];
	read_arguments(hit, at, &registers);
	if (hit->batch->has_stack && hit->thread->process->space) {
		/* The size of the copy's room, the room, and how much of it was filled. */
		remote_unwind(hit->thread->process->space, &registers, rest + 1,
			      *rest ? rest[1 + *rest / sizeof(*rest)] : 0, &stack);
		hit->stack = &stack;
	}
	if (hit->uprobe->kind == UPROBE_ENTRY)
		enter_function(hit);
	else if (hit->uprobe->kind != UPROBE_USDT)
		leave_function(hit);
	else if (hit->uprobe->type->descriptor->role == LTTCTF_ROLE_SPAN_BEGIN)
		begin(hit, 0);
	else if (hit->uprobe->span_key)
		end_usdt_span(hit);
	else
		emit_to(hit->thread, 1U << hit->session, hit->uprobe->type, hit->slots, hit->stack);
}

void hit_handle(struct perf_ring *ring)
{
	const struct batch *batch = opening_batch_of(ring->id->event);
	struct thread *thread = batch ? thread_find(ring->id->tid) : NULL;
	struct thread_hits *hits;
	uint64_t *believed;

	if (!thread || ring->record->type != PERF_RECORD_SAMPLE)
		return;
	ring->last_tid = thread->tid;
	thread->cpu = ring->cpu;
	hits = thread->uprobe_hits = thread->uprobe_hits ?: xcalloc(1, sizeof(*hits));
	/* A thread may have inherited events and its own too. Each tells of all hits. */
	believed = map_get(&hits->believed, (uint64_t)batch->serial << 32 | (uint32_t)ring->cpu);
	*believed = *believed ?: ring->id->event;
	if (*believed == ring->id->event)
		handle(&(struct hit){ thread, batch, .session = batch->plan->session },
		       opening_record_of(ring));
}

void hit_check_open_spans(struct thread *thread)
{
	struct thread_hits *hits = thread->uprobe_hits;

	for (size_t i = 0; hits && i < hits->count; i++) {
		if (hits->spans[i].span.armed)
			emit_if_overdue(thread, &hits->spans[i].span, hits->spans[i].uprobe->type);
	}
}

void hit_forget_spans(struct thread *thread, uint32_t sessions)
{
	struct thread_hits *hits = thread->uprobe_hits;
	size_t kept = 0;

	if (!hits)
		return;
	for (size_t i = 0; i < hits->count; i++) {
		if (!(sessions >> hits->spans[i].session & 1))
			hits->spans[kept++] = hits->spans[i];
	}
	hits->count = kept;
}

void hit_forget_thread(struct thread *thread)
{
	struct thread_hits *hits = thread->uprobe_hits;

	if (!hits)
		return;
	map_free(&hits->believed);
	free(hits->spans);
	free(hits);
}
