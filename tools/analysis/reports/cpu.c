/* report cpu: where processor time went, by function and by stack. */
#include <sys/param.h>

#include "tools/analysis/analyzers/rare-field.h"
#include "tools/analysis/reports/kinds.h"
#include "tools/ctf/read/images.h"
#include "tools/symbols/function.h"

#define KERNEL "[kernel]"
#define UNSAMPLED_KERNEL "[kernel, not sampled]"
#define UNSAMPLED "[not sampled]"
#define NO_STACK "[no stack]"
/* With fewer, a share of a half is uncertain by more than ten points. */
#define FEW_SAMPLES 100
/* The probe writes cpu:time this often. */
#define TIME_INTERVAL_NS 100000000
/* Stacks whose innermost functions are the same make one row of the text. */
#define TEXT_FRAMES 6

enum { SAMPLE = 1, TIME };

struct sampled_stack {
	const struct stack *stack;
	bool in_kernel;
	uint64_t time_ns;
	uint64_t samples;
};

struct program {
	uint64_t sampled_ns;
	int64_t unsampled_ns;
	uint64_t samples;
	uint64_t processes;
};

/* Since the thread's last cpu:time. */
struct interval {
	uint64_t sampled_ns;
	bool has_loss;
	bool has_time; /* there was a last one */
	struct program *program;
};

struct cpu {
	struct analysis *analysis;
	struct dictionary stacks; /* struct sampled_stack */
	struct dictionary intervals; /* by process and tid */
	struct dictionary programs; /* by name */
	struct map processes; /* the indexes of those that a program counts */
	uint64_t samples;
	uint64_t kernel_samples;
	uint64_t incomplete_samples;
	uint64_t sampled_ns;
	/* A sample also stands for time before the last cpu:time, so one interval may add less than
	 * 0. */
	int64_t unsampled_ns;
	int64_t lost_ns; /* the same, of intervals in which samples were lost */
	bool has_times;
};

static int classify(const struct event_class *class)
{
	/* A program's own tracepoint may have one of these names, but it has no group. */
	if (!*class->group)
		return 0;
	return strcmp(class->name, "cpu:sample") == 0 ? SAMPLE :
	       strcmp(class->name, "cpu:time") == 0   ? TIME :
							0;
}

static struct interval *interval_of(struct cpu *cpu, const struct thread *thread)
{
	return DICTIONARY_GET(&cpu->intervals, struct interval, thread->process->index,
			      thread->tid);
}

static struct program *program_of(struct cpu *cpu, struct interval *interval,
				  const struct process *process)
{
	if (!interval->program) {
		size_t known = cpu->processes.count;

		interval->program = dictionary_get(&cpu->programs, process->name,
						   strlen(process->name), sizeof(struct program));
		map_get(&cpu->processes, process->index);
		interval->program->processes += cpu->processes.count - known;
	}
	return interval->program;
}

/* No real one is near this limit, which keeps a damaged trace from overflowing the sums. */
static uint64_t duration_in(const struct event *event, const char *name)
{
	return (uint64_t)rare_number(event, name, 0) & ((UINT64_C(1) << 40) - 1);
}

static void add_sample(struct cpu *cpu, struct interval *interval, const struct event *event)
{
	uint64_t period = duration_in(event, "period_ns");
	const struct ctf_value *flag = rare_value(event, "in_kernel");
	bool in_kernel = flag && ctf_integer_of(flag->type) && flag->bits;
	const struct stack *stack = event_stack(event);
	struct sampled_stack *sampled;

	interval->sampled_ns += period;
	if (!event->is_counted)
		return;
	sampled = DICTIONARY_GET(&cpu->stacks, struct sampled_stack, KEY(stack), in_kernel);
	*sampled = (struct sampled_stack){ stack, in_kernel, sampled->time_ns + period,
					   sampled->samples + 1 };
	program_of(cpu, interval, event->process)->sampled_ns += period;
	interval->program->samples++;
	cpu->sampled_ns += period;
	cpu->samples++;
	cpu->kernel_samples += in_kernel;
	/* A thread that is exiting, or in an exec, has no stack of its own. */
	cpu->incomplete_samples += stack && stack->count ? stack->is_truncated : !in_kernel;
}

static void add_time(struct cpu *cpu, struct interval *interval, const struct event *event)
{
	int64_t time_ns = (int64_t)duration_in(event, "time_ns");
	int64_t unsampled = time_ns - (int64_t)interval->sampled_ns;
	int64_t begin = event->time - MAX(time_ns, TIME_INTERVAL_NS);

	/* Some of its samples are in a chunk that is not here. */
	if (!interval->has_time && begin < cpu->analysis->trace_start &&
	    analysis_lacks_first_chunk(cpu->analysis))
		unsampled = 0;
	/* Nothing says where in the interval that time was, so a range has its share. */
	if (event->is_counted && begin < cpu->analysis->begin)
		unsampled =
			(int64_t)((double)unsampled * (double)(event->time - cpu->analysis->begin) /
				  (double)(event->time - begin));
	if (event->is_counted) {
		cpu->has_times = true;
		*(interval->has_loss ? &cpu->lost_ns : &cpu->unsampled_ns) += unsampled;
		program_of(cpu, interval, event->process)->unsampled_ns += unsampled;
	}
	interval->sampled_ns = 0;
	interval->has_loss = false;
	interval->has_time = true;
}

static void on_event(void *state, const struct event *event)
{
	(event->operation == SAMPLE ? add_sample :
				      add_time)(state, interval_of(state, event->thread), event);
}

static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	if (ctf_trace_is_from_outside(item->trace))
		interval_of(state, thread)->has_loss = true;
}

static void free_cpu(void *state)
{
	struct cpu *cpu = state;

	dictionary_free(&cpu->stacks);
	dictionary_free(&cpu->intervals);
	dictionary_free(&cpu->programs);
	map_free(&cpu->processes);
}

/* The stack, which may be NULL, with a further frame of this name inside it. */
static const struct stack *with_frame(struct report *report, const struct stack *stack,
				      const char *name)
{
	struct stack longer = { .count = stack ? stack->count + 1 : 1,
				.is_truncated = stack && stack->count && stack->is_truncated };
	struct location **locations = arena_alloc(&report->arena, longer.count * sizeof(void *));

	locations[0] = symbols_named_location(&report->analysis->symbols, name, 0);
	for (size_t i = 1; i < longer.count; i++)
		locations[i] = stack->locations[i - 1];
	longer.locations = locations;
	return arena_copy(&report->arena, &longer, sizeof(longer));
}

static uint64_t positive(int64_t number)
{
	return number > 0 ? (uint64_t)number : 0;
}

enum { STACK_TIME, STACK_SAMPLES, STACK_IS_TRUNCATED, STACK_FRAMES };

static void add_stack(struct report *report, struct table *table, const struct stack *stack,
		      uint64_t time_ns, uint64_t samples)
{
	if (time_ns)
		TABLE_ADD(report, table, { time_ns }, { samples }, { stack->is_truncated },
			  { .stack = stack });
}

static union cell share_of(struct report *report, uint64_t part, uint64_t whole)
{
	unsigned int tenths =
		whole ? (unsigned int)(1000.0 * (double)part / (double)whole + 0.5) : 0;
	struct preformatted share = { report_format(report, "%3u.%u%%", tenths / 10, tenths % 10),
				      .json = report_format(report, "%u.%u", tenths / 10,
							    tenths % 10) };

	return (union cell){ .preformatted = arena_copy(&report->arena, &share, sizeof(share)) };
}

struct function_time {
	const struct function *function;
	uint64_t self_ns;
	uint64_t total_ns;
	uint64_t samples;
	const union cell *last_row; /* so that recursion counts once */
};

/* Returns the time in generated code that has no name. */
static uint64_t add_functions(struct report *report, struct table *table,
			      const struct table *stacks, uint64_t total_ns)
{
	struct dictionary times = { 0 };
	uint64_t unnamed_ns = 0;

	for (size_t i = 0; i < stacks->count; i++) {
		const union cell *row = stacks->rows[i];
		const struct stack *stack = row[STACK_FRAMES].stack;

		for (size_t depth = 0; depth < stack->count; depth++) {
			const struct function *function = location_function(
				&report->analysis->symbols, stack->locations[depth]);
			struct function_time *time =
				DICTIONARY_GET(&times, struct function_time, KEY(function));

			time->function = function;
			time->self_ns += depth ? 0 : row[STACK_TIME].number;
			time->samples += depth ? 0 : row[STACK_SAMPLES].number;
			time->total_ns += time->last_row == row ? 0 : row[STACK_TIME].number;
			time->last_row = row;
		}
	}
	FOR_EACH_VALUE(const struct function_time, time, &times) {
		const struct function *function = time->function;

		TABLE_ADD(report, table, { time->self_ns },
			  share_of(report, time->self_ns, total_ns), { time->total_ns },
			  { time->samples }, { .text = function->name },
			  { .text = function->module ? function->module->path : NULL },
			  { .text = function->module ? function->module->name : NULL },
			  { .text = function->short_name });
		if (!function->module && strcmp(function->name, UNNAMED_CODE) == 0)
			unnamed_ns = time->total_ns;
	}
	dictionary_free(&times);
	return unnamed_ns;
}

struct stack_group {
	struct stack stack; /* the heaviest, as far as the others have the same functions */
	uint64_t time_ns;
};

static void narrow_group(struct symbols *symbols, struct stack *common, const struct stack *other)
{
	size_t count = 0;

	while (count < common->count && count < other->count &&
	       location_function(symbols, common->locations[count]) ==
		       location_function(symbols, other->locations[count]))
		count++;
	common->is_truncated |=
		other->is_truncated || count < common->count || count < other->count;
	common->count = count;
}

/* The stacks must be sorted. */
static void add_busiest(struct report *report, struct table *table, const struct table *stacks,
			uint64_t total_ns)
{
	struct symbols *symbols = &report->analysis->symbols;
	struct dictionary groups = { 0 };

	for (size_t i = 0; i < stacks->count; i++) {
		const struct stack *stack = stacks->rows[i][STACK_FRAMES].stack;
		const struct function *key[TEXT_FRAMES] = { 0 };
		struct stack_group *group;

		for (size_t depth = 0; depth < TEXT_FRAMES && depth < stack->count; depth++)
			key[depth] = location_function(symbols, stack->locations[depth]);
		group = dictionary_get(&groups, key, sizeof(key), sizeof(*group));
		if (!group->time_ns)
			group->stack = *stack;
		narrow_group(symbols, &group->stack, stack);
		group->time_ns += stacks->rows[i][STACK_TIME].number;
	}
	FOR_EACH_VALUE(const struct stack_group, group, &groups)
		TABLE_ADD(report, table, { group->time_ns },
			  share_of(report, group->time_ns, total_ns),
			  { .stack = arena_copy(&report->arena, &group->stack,
						sizeof(group->stack)) });
	dictionary_free(&groups);
}

static void add_programs(const struct cpu *cpu, struct report *report, struct table *table,
			 uint64_t total_ns)
{
	FOR_EACH_VALUE(const struct program, program, &cpu->programs) {
		uint64_t time_ns = positive((int64_t)program->sampled_ns + program->unsampled_ns);

		TABLE_ADD(report, table, { time_ns }, share_of(report, time_ns, total_ns),
			  { program->samples }, { program->processes },
			  { .text = dictionary_key(program) });
	}
	table->is_json_only = table->count < 2;
}

static void explain_absence(const struct cpu *cpu, struct report *report)
{
	FOR_EACH_VALUE(const void, notice, &cpu->analysis->notices) {
		if (strstr(dictionary_key(notice), "cannot be sampled")) {
			report_note(
				report,
				"The kernel refused to sample. `lttctf report threads` works without samples.");
			return;
		}
	}
	if (!cpu->analysis->event_count && cpu->intervals.count)
		report_note(report, "The range or the filter leaves out all events.");
	else if (cpu->has_times || cpu->analysis->has_all_needed ||
		 (report->shortfall.is_known && !report->shortfall.has_none))
		report_note(
			report,
			"No thread ran its own code for as long as one period. Record for longer or with a higher --frequency; `lttctf report threads` shows what the threads waited for.");
	else
		report_note(
			report,
			"To get samples, record with -e @cpu, or run `lttctf report cpu -- PROGRAM` or `lttctf report cpu -p PID`.");
}

static void add_notes(const struct cpu *cpu, struct report *report, uint64_t kernel_ns,
		      uint64_t other_ns, uint64_t total_ns)
{
	if (cpu->samples < FEW_SAMPLES)
		report_note(
			report,
			"With so few samples the shares are rough. Record for longer, or with a higher --frequency.");
	if (kernel_ns > total_ns / 20)
		report_note(
			report,
			"%s is time in the kernel, which only root may sample, and in threads that ended between two samples.",
			report_duration(report, kernel_ns));
	if (other_ns > total_ns / 20)
		report_note(
			report,
			"%s has no samples, because they are missing from the trace or threads ended between two of them.",
			report_duration(report, other_ns));
	if (!cpu->has_times && !cpu->kernel_samples)
		report_note(
			report,
			"No cpu:time event was counted, so any time in the kernel is left out.");
	else if (!cpu->kernel_samples &&
		 (cpu->analysis->is_cut_at_end || analysis_lacks_first_chunk(cpu->analysis)))
		report_note(
			report,
			"Time in the kernel is counted every 100 ms, so up to that much of each thread's is missing where the trace was cut.");
	if (cpu->incomplete_samples)
		report_note(report,
			    "%s an incomplete stack, so the totals of outer functions are too low.",
			    report_count(report, cpu->incomplete_samples, "sample has",
					 "samples have"));
}

static const struct column function_columns[] = {
	{ "self_ns", "SELF", .type = CELL_DURATION },
	{ "percent", " SHARE", .type = CELL_PREFORMATTED },
	{ "total_ns", "TOTAL", .type = CELL_DURATION },
	{ "samples", NULL, .type = CELL_COUNT },
	{ "name", NULL, CELL_TEXT, .role = COLUMN_KEY },
	{ "module", NULL, .type = CELL_TEXT },
	{ "module_name", "MODULE", .type = CELL_TEXT },
	{ "short_name", "FUNCTION", .type = CELL_TEXT },
	{ 0 },
};

static const struct column stack_columns[] = {
	[STACK_TIME] = { "time_ns", "TIME", .type = CELL_DURATION },
	[STACK_SAMPLES] = { "samples", NULL, .type = CELL_COUNT },
	[STACK_IS_TRUNCATED] = { "truncated", NULL, .type = CELL_FLAG },
	[STACK_FRAMES] = { "stack", "STACK", CELL_STACK, .role = COLUMN_LOOSE_KEY },
	{ 0 },
};

static const struct column busiest_columns[] = {
	{ "time_ns", "TIME", .type = CELL_DURATION },
	{ "percent", " SHARE", .type = CELL_PREFORMATTED },
	{ "stack", "STACK", .type = CELL_STACK },
	{ 0 },
};

static const struct column program_columns[] = {
	{ "time_ns", "TIME", .type = CELL_DURATION },
	{ "percent", " SHARE", .type = CELL_PREFORMATTED },
	{ "samples", NULL, .type = CELL_COUNT },
	{ "processes", "PROCESSES", .type = CELL_COUNT },
	{ "name", "PROGRAM", CELL_TEXT, .role = COLUMN_KEY },
	{ 0 },
};

static void write_cpu(void *state, struct report *report)
{
	const struct cpu *cpu = state;
	struct table *functions = report_table(report, "functions", NULL, function_columns);
	struct table *busiest = report_table(report, "busiest", "Busiest stacks", busiest_columns);
	struct table *programs = report_table(report, "programs", "Programs", program_columns);
	struct table *stacks = report_table(report, "stacks", "Stacks", stack_columns);
	/* What is left is the kernel's only if that was not sampled, and no sample was left out. */
	bool is_kernel = !cpu->kernel_samples && cpu->samples && !report->shortfall.reasons.count;
	uint64_t unsampled_ns = positive(cpu->unsampled_ns + cpu->lost_ns);
	uint64_t other_ns = is_kernel && positive(cpu->lost_ns) < unsampled_ns ?
				    positive(cpu->lost_ns) :
				    unsampled_ns;
	uint64_t total_ns = cpu->sampled_ns + unsampled_ns;
	uint64_t unnamed_ns;

	FOR_EACH_VALUE(const struct sampled_stack, sampled, &cpu->stacks) {
		const struct stack *stack = sampled->stack;

		if (sampled->in_kernel || !stack || !stack->count)
			stack = with_frame(report, stack, sampled->in_kernel ? KERNEL : NO_STACK);
		add_stack(report, stacks, stack, sampled->time_ns, sampled->samples);
	}
	add_stack(report, stacks, with_frame(report, NULL, UNSAMPLED_KERNEL),
		  unsampled_ns - other_ns, 0);
	add_stack(report, stacks, with_frame(report, NULL, UNSAMPLED), other_ns, 0);
	table_sort(report, stacks);
	stacks->is_json_only = stacks->is_for_comparison = true;
	unnamed_ns = add_functions(report, functions, stacks, total_ns);
	add_busiest(report, busiest, stacks, total_ns);
	add_programs(cpu, report, programs, total_ns);
	table_sort(report, functions);
	table_sort(report, busiest);
	table_sort(report, programs);
	/* A stack takes several lines. */
	if (report->analysis->top == cpu_report.top && busiest->shown > cpu_report.top / 2)
		busiest->shown = cpu_report.top / 2;
	report_total(report, "time_ns", total_ns);
	report_total(report, "sampled_ns", cpu->sampled_ns);
	report_total(report, "unsampled_ns", unsampled_ns);
	report_total(report, "samples", cpu->samples);
	report_total(report, "incomplete_samples", cpu->incomplete_samples);
	if (!cpu->samples) {
		report->has_no_data = true;
		report->headline = "The trace has no samples of processor time.";
		explain_absence(cpu, report);
		return;
	}
	report->headline = report_format(report, "%s of processor time, with %s.",
					 report_duration(report, total_ns),
					 report_count(report, cpu->samples, "sample", "samples"));
	add_notes(cpu, report, unsampled_ns - other_ns, other_ns, total_ns);
	if (unnamed_ns > total_ns / 20)
		report_note(
			report,
			"Generated code has names only if its runtime writes /tmp/perf-PID.map, as `node --perf-basic-prof` does.");
}

static const struct analyzer analyzer = {
	.size = sizeof(struct cpu),
	.classify = classify,
	.event = on_event,
	.loss = on_loss,
	.free = free_cpu,
};

const struct report_kind cpu_report = {
	.name = "cpu",
	.analyzer = &analyzer,
	.write = write_cpu,
	.patterns = "@cpu",
	.top = 10,
	.frames = TEXT_FRAMES,
};
