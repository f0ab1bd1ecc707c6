/*
 * The probe's reading of the kernel's rings. The test writes the records, keeps the clock, and
 * takes the place of everything from emit.h on.
 */
#include <sys/param.h>

#include "tests/unit/unit.h"
#include "tools/probe/activity.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/lifecycle.h"
#include "tools/probe/perf.h"
#include "tools/probe/rules.h"

#define CPUS 3
#define THREADS 4
#define RING_SIZE 4096
#define MAX_STACK_WORDS 40
#define MS LTTCTF_NS_PER_MS

enum kind { BEGIN, END, SAMPLE };

struct seen {
	uint64_t kind, tid, ns, detail;
};

static struct machine {
	uint64_t present_ns, reached_ns;
	struct perf_event_mmap_page pages[CPUS];
	uint64_t data[CPUS][RING_SIZE / sizeof(uint64_t)];
	struct perf_ring rings[CPUS];
	uint64_t dropped[CPUS];
	struct seen expected[4096];
	size_t expected_count, seen_count;
	uint64_t lost[2], throttled[2], time_ns;
} machine;

static struct perf_set set = { .config = { .period_ns = MS, .has_switches = true } };
static struct choice choices[1] = { { .sessions = 3 } }; /* every type has index 0 here */
static struct process *observed;
struct event_types event_types;

uint64_t probe_clock_mark(void)
{
	return machine.present_ns;
}

void probe_clock_advance(uint64_t ns)
{
	assert_true(ns >= machine.reached_ns);
	machine.reached_ns = ns;
}

uint64_t probe_clock_from_kernel(uint64_t ns)
{
	return ns;
}

uint64_t probe_now(void)
{
	return machine.reached_ns;
}

const struct lttctf_session_settings *rules_session(unsigned int index)
{
	static const struct lttctf_session_settings sessions[] = { { .frequency = 1000 },
								   { .frequency = 100 } };

	return &sessions[index];
}

struct perf_set *perf_set_of(uint64_t event_id)
{
	return event_id ? &set : NULL;
}

uint64_t perf_sets_count_lost(const struct perf_ring *ring)
{
	return machine.dropped[ring->cpu];
}

struct remote_registers remote_registers_from_perf(const uint64_t *values)
{
	return (struct remote_registers){ .known = 1, .values = { values[0] } };
}

/* Its one frame is a checksum of what it was given. */
void remote_unwind(struct remote_space *space, const struct remote_registers *registers,
		   const void *copy, size_t size, struct remote_stack *stack)
{
	(void)space;
	stack->frames[0] = registers->values[0];
	for (size_t i = 0; i < size / sizeof(uint64_t); i++)
		stack->frames[0] = stack->frames[0] * 31 + ((const uint64_t *)copy)[i];
}

static void see(enum kind kind, const struct thread *thread, uint64_t detail)
{
	const struct seen seen = { kind, thread->tid, probe_now(), detail };

	/* Only a test that expects some events checks them. */
	if (machine.expected_count)
		assert_memory_equal(&seen, &machine.expected[machine.seen_count], sizeof(seen));
	machine.seen_count++;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

void emit_to(struct thread *thread, uint32_t sessions, const struct event_type *type,
	     const uint64_t *slots, const struct remote_stack *stack)
{
	if (sessions == 1)
		see(SAMPLE, thread, stack->frames[0]);
}

void emit_begin(struct thread *thread, struct span *span, const struct event_type *type,
		const uint64_t *slots)
{
	see(BEGIN, thread, slots[0]);
}

void emit_end(struct thread *thread, struct span *span, const struct event_type *type)
{
	see(END, thread, 0);
}

void emit(struct thread *thread, const struct event_type *type, const uint64_t *slots,
	  const struct remote_stack *stack)
{
	machine.time_ns += slots[0];
}

void emit_losses(struct thread *thread, uint32_t sessions, uint64_t count,
		 enum lttctf_loss_cause cause)
{
	FOR_EACH_BIT(session, sessions)
		(cause == LTTCTF_LOSS_THROTTLED ? machine.throttled : machine.lost)[session] +=
			count;
}

bool emit_is_wanted(const struct process *process, const struct event_type *type)
{
	return true;
}

void emit_if_overdue(struct thread *thread, struct span *span, const struct event_type *type)
{
}

/* NOLINTEND(misc-unused-parameters) */

/* No record here starts, ends or renames anything, or maps a file. */
static void unreached(void)
{
	fail();
}

#define UNREACHED(name) \
	extern void stub_##name(void) __asm__(#name) __attribute__((alias("unreached")))
UNREACHED(lifecycle_add_thread);
UNREACHED(lifecycle_end_process);
UNREACHED(lifecycle_end_thread);
UNREACHED(lifecycle_exec);
UNREACHED(lifecycle_fork);
UNREACHED(lifecycle_note_runtime);
UNREACHED(lifecycle_rename_thread);
UNREACHED(lifecycle_wanted_config);
UNREACHED(perf_set_fits);
UNREACHED(remote_space_add);

static int reset(void **unused)
{
	(void)unused;
	for (int cpu = 0; cpu < CPUS; cpu++)
		free(machine.rings[cpu].scratch);
	memset(&machine, 0, sizeof(machine));
	for (int cpu = 0; cpu < CPUS; cpu++)
		machine.rings[cpu] =
			(struct perf_ring){ cpu, .page = &machine.pages[cpu],
					    .data = (char *)machine.data[cpu], .size = RING_SIZE };
	perf_rings = (struct perf_rings){ machine.rings, .count = CPUS };
	observed = observed ?: process_table_add(1);
	observed->sessions = 3;
	observed->choices = choices;
	memset(observed->unsampled_ns, 0, sizeof(observed->unsampled_ns));
	for (int32_t tid = 1; tid <= THREADS; tid++) {
		struct thread *thread = thread_find(tid) ?: thread_table_add(observed, tid);

		*thread = (struct thread){ thread->next, observed, tid, .set = &set,
					   .run = RUN_BLOCKED };
	}
	return 0;
}

static uint64_t room_in(int cpu)
{
	return RING_SIZE - (machine.pages[cpu].data_head - machine.pages[cpu].data_tail);
}

static void append(int cpu, const void *words, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		memcpy((char *)machine.data[cpu] + machine.pages[cpu].data_head % RING_SIZE,
		       (const char *)words + at, sizeof(uint64_t));
		machine.pages[cpu].data_head += sizeof(uint64_t);
	}
}

static void write_record(int cpu, uint32_t type, uint16_t misc, struct perf_id id,
			 const uint64_t *body, size_t words)
{
	const size_t size = words * sizeof(*body);
	struct perf_event_header header = { type, misc, sizeof(header) + sizeof(id) + size };

	if (header.size > room_in(cpu)) {
		machine.dropped[cpu]++;
		return;
	}
	append(cpu, &header, sizeof(header));
	append(cpu, &id, type == PERF_RECORD_SAMPLE ? sizeof(id) : 0);
	append(cpu, body, size);
	append(cpu, &id, type == PERF_RECORD_SAMPLE ? 0 : sizeof(id));
}

static void write_plain(uint32_t type, uint16_t misc, uint64_t ns)
{
	machine.present_ns = ns;
	write_record(0, type, misc, (struct perf_id){ 1, 1, ns, 1 }, NULL, 0);
}

/* Returns the checksum. The kernel fills only part of the room for the stack. */
static uint64_t write_sample(uint64_t *seed, int cpu, struct perf_id id)
{
	uint64_t body[REMOTE_REGISTER_COUNT + MAX_STACK_WORDS + 3] = { PERF_SAMPLE_REGS_ABI_64 };
	uint64_t *at = body + 1 + __builtin_popcountll(REMOTE_PERF_REGISTERS);
	uint64_t room = random_below(seed, MAX_STACK_WORDS + 1);
	uint64_t filled = random_below(seed, room + 1);
	uint64_t checksum = body[1] = random_bits(seed);

	*at++ = room * sizeof(*at);
	for (uint64_t i = 0; i < room; i++) {
		*at++ = random_bits(seed);
		checksum = i < filled ? checksum * 31 + at[-1] : checksum;
	}
	if (room)
		*at++ = filled * sizeof(uint64_t);
	write_record(cpu, PERF_RECORD_SAMPLE, 0, id, body, at - body);
	return checksum;
}

/* `cpus` has the CPU of each thread that runs, plus 1. */
static struct seen take_step(uint64_t *seed, uint64_t ns, int cpus[THREADS + 1])
{
	int32_t tid = 1 + (int32_t)random_below(seed, THREADS);
	struct perf_id id = { 1, tid, ns, 1 };
	bool is_preempted = random_below(seed, 2);
	int cpu = cpus[tid] - 1;

	if (cpu < 0) {
		cpus[tid] = 1 + (int)random_below(seed, CPUS);
		write_record(cpus[tid] - 1, PERF_RECORD_SWITCH, 0, id, NULL, 0);
		return (struct seen){ END, tid, ns, 0 };
	}
	if (random_below(seed, 2))
		return (struct seen){ SAMPLE, tid, ns, write_sample(seed, cpu, id) };
	write_record(cpu, PERF_RECORD_SWITCH,
		     PERF_RECORD_MISC_SWITCH_OUT |
			     is_preempted * PERF_RECORD_MISC_SWITCH_OUT_PREEMPT,
		     id, NULL, 0);
	cpus[tid] = 0;
	return (struct seen){ BEGIN, tid, ns, is_preempted };
}

static void records_come_out_whole_once_and_in_order(void **unused)
{
	for (uint64_t seed = 1, state = 0; seed <= 20; state = seed++) {
		int cpus[THREADS + 1] = { 0 };
		uint64_t running_ns = 0;
		uint64_t ns = 0;

		reset(unused);
		while (machine.expected_count < ARRAY_SIZE(machine.expected)) {
			uint64_t step_ns = 1 + random_below(&state, 1000);
			int cpu = (int)random_below(&state, CPUS);

			for (int tid = 1; tid <= THREADS; tid++)
				running_ns += cpus[tid] ? step_ns : 0;
			ns += step_ns;
			/* That of an event which has been closed counts for nothing. */
			if (!random_below(&state, 10))
				write_sample(&state, cpu, (struct perf_id){ 1, 1, ns, 0 });
			machine.expected[machine.expected_count++] = take_step(&state, ns, cpus);
			if (MIN(room_in(0), MIN(room_in(1), room_in(2))) < RING_SIZE / 2)
				machine.present_ns = ns;
			else if (!random_below(&state, 8))
				machine.present_ns += random_below(&state, ns - machine.present_ns);
			else
				continue;
			perf_catch_up();
			/* What is later than the mark stays in the rings, and nothing else does. */
			assert_true(machine.seen_count == machine.expected_count ||
				    machine.expected[machine.seen_count].ns > machine.present_ns);
		}
		machine.present_ns = ns;
		perf_catch_up();
		activity_source.poll(true);
		assert_int_equal(machine.seen_count, machine.expected_count);
		assert_int_equal(machine.time_ns, running_ns);
		assert_int_equal(machine.lost[0], 0);
	}
}

static void dropped_records_count_once_with_or_without_a_record_of_that(void **unused)
{
	uint64_t seed = 1;

	(void)unused;
	for (int round = 0; round < 50; round++) {
		uint64_t before = machine.dropped[0];
		uint64_t count = 1 + random_below(&seed, 9);

		while (machine.dropped[0] < before + count)
			write_sample(&seed, 0, (struct perf_id){ 1, 1, ++machine.present_ns, 1 });
		perf_catch_up();
		assert_int_equal(machine.lost[0], machine.dropped[0]);
		write_record(0, PERF_RECORD_LOST, 0,
			     (struct perf_id){ 1, 1, ++machine.present_ns, 1 },
			     (uint64_t[]){ 1, count }, 2);
		perf_catch_up();
		assert_int_equal(machine.lost[0], machine.dropped[0]);
		assert_int_equal(machine.lost[1], machine.dropped[0]);
	}
}

static void each_session_loses_the_throttled_samples_of_its_own_frequency(void **unused)
{
	(void)unused;
	write_plain(PERF_RECORD_SWITCH, 0, MS);
	for (uint64_t tick = 1; tick <= 10; tick++) {
		write_plain(PERF_RECORD_THROTTLE, 0, tick * 4 * MS);
		write_plain(PERF_RECORD_UNTHROTTLE, 0, tick * 4 * MS + 2500000);
	}
	perf_catch_up();
	assert_int_equal(machine.throttled[0], 25);
	assert_int_equal(machine.throttled[1], 2);
}

static void a_thread_loses_no_throttled_samples_once_it_does_not_run(void **unused)
{
	(void)unused;
	write_plain(PERF_RECORD_SWITCH, 0, MS);
	write_plain(PERF_RECORD_THROTTLE, 0, 2 * MS);
	write_plain(PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, 5 * MS);
	write_plain(PERF_RECORD_UNTHROTTLE, 0, 90 * MS);
	write_plain(PERF_RECORD_SWITCH, 0, 90 * MS);
	write_plain(PERF_RECORD_THROTTLE, 0, 91 * MS);
	machine.present_ns = 93 * MS;
	perf_catch_up();
	assert_int_equal(machine.throttled[0], 3);
	activity_source.end(thread_find(1));
	assert_int_equal(machine.throttled[0], 5);
}

const struct source *const sources[] = { NULL };

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_come_out_whole_once_and_in_order),
		cmocka_unit_test_setup(dropped_records_count_once_with_or_without_a_record_of_that,
				       reset),
		cmocka_unit_test_setup(
			each_session_loses_the_throttled_samples_of_its_own_frequency, reset),
		cmocka_unit_test_setup(a_thread_loses_no_throttled_samples_once_it_does_not_run,
				       reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
