/* report why: what the slowest spans, and the whole program, spent their time on. */
#include "tools/analysis/reports/why.h"

#include <sys/param.h>

#include "tools/analysis/reports/kinds.h"
#include "tools/symbols/stack-text.h"
#include "tools/text/json.h"

/* A stall or a reply comes before the whole program if it is this long, or this share of it. */
#define LONG_STALL_NS 100000000
#define LONG_STALL_SHARE 10
/* As divisors of the elapsed time. */
#define SMALLEST_STALL_SHARE 100
#define SMALLEST_REST_SHARE 10
#define DOUBTFUL_SHARE 100

static const char *const kinds[REASON_KINDS] = {
	"other", "cpu", "runnable", "lock", "file", "net", "sleep", "child", "queue", "stage",
};

static void add_reasons_json(struct buffer *out, const void *list)
{
	const struct reasons *reasons = list;

	json_open_array(out, NULL);
	for (size_t i = 0; i < reasons->count; i++) {
		const struct reason *reason = &reasons->items[i];

		json_open_object(out, NULL);
		json_add_text(out, "kind", kinds[reason->kind]);
		json_add_number(out, "time_ns", reason->ns);
		json_add_text(out, "name", reason->name);
		json_add_text(out, "call", reason->activity ? reason->activity->call : NULL);
		json_add_key(out, "stack");
		stack_add_json(out, reason->stack);
		if (reason->holder || reason->kind == REASON_LOCK) {
			cell_add_json(out, "holder", CELL_THREAD,
				      (union cell){ .thread = reason->holder ?
								      reason->holder->thread :
								      NULL });
			json_add_number(out, "holders", reason->holders);
			json_add_key(out, "causes");
			add_reasons_json(out, &reason->of_holder);
		}
		json_close_object(out);
	}
	json_close_array(out);
}

static union cell reasons_cell(struct report *report, struct reasons reasons)
{
	struct json_writer writer = { add_reasons_json,
				      arena_copy(&report->arena, &reasons, sizeof(reasons)) };

	return (union cell){ .writer = arena_copy(&report->arena, &writer, sizeof(writer)) };
}

static void write_program_json(struct report *report, const struct program *program)
{
	static const struct column columns[] = {
		{ "thread", NULL, .type = CELL_THREAD },
		{ "basis", NULL, .type = CELL_TEXT },
		{ "elapsed_ns", NULL, .type = CELL_DURATION },
		{ "duration_ns", NULL, .type = CELL_DURATION },
		{ "causes", NULL, .type = CELL_JSON },
		{ "idle_ns", NULL, .type = CELL_DURATION },
		{ "idle", NULL, .type = CELL_JSON },
		{ 0 },
	};
	struct table *table = report_table(report, "program", NULL, columns);

	table->is_json_only = table->is_one_object = true;
	TABLE_ADD(report, table, { .thread = program->root ? program->root->thread : NULL },
		  { .text = program->is_sum ? "all threads" : "critical path" },
		  { program->elapsed_ns }, { program->reasons.ns },
		  reasons_cell(report, program->reasons), { program->idle.ns },
		  reasons_cell(report, program->idle));
}

/* The program's causes again, as rows and totals that can be compared. */
static void write_causes(struct report *report, const struct reasons *reasons, bool has_states)
{
	static const struct column columns[] = {
		{ "time_ns", "TIME", .type = CELL_DURATION },
		{ "kind", "KIND", CELL_TEXT, .role = COLUMN_KEY },
		{ "name", "CAUSE", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
		{ "stack", "AT", .type = CELL_STACK },
		{ 0 },
	};
	struct table *table = report_table(report, "program_causes", NULL, columns);
	uint64_t ns[REASON_KINDS] = { 0 };

	table->is_json_only = table->is_for_comparison = true;
	for (size_t i = 0; i < reasons->count; i++) {
		const struct reason *reason = &reasons->items[i];

		ns[reason->kind] += reason->ns;
		TABLE_ADD(report, table, { reason->ns }, { .text = kinds[reason->kind] },
			  { .text = reason->name }, { .stack = reason->stack });
	}
	for (int kind = 0; kind < REASON_KINDS; kind++) {
		const char *key = report_format(report, "%s_ns", kinds[kind]);

		if (has_states)
			report_total(report, key, ns[kind]);
		else
			report_unknown_total(report, key, "the trace has no @sched");
	}
}

struct shortlist {
	struct subject *subjects[RANKINGS * MAX_SLOWEST];
	struct reasons reasons[MAX_SLOWEST];
	size_t count;
	uint64_t seen;
};

static uint64_t duration_of(const struct subject *subject)
{
	return subject->end - subject->begin;
}

static int compare_subjects(const void *left, const void *right)
{
	const struct subject *one = *(struct subject *const *)left;
	const struct subject *other = *(struct subject *const *)right;

	if (duration_of(one) != duration_of(other))
		return duration_of(one) > duration_of(other) ? -1 : 1;
	return (one->begin > other->begin) - (one->begin < other->begin);
}

static void add_ranking(struct shortlist *list, const struct ranking *ranking)
{
	for (size_t i = 0; i < ranking->count; i++)
		list->subjects[list->count++] = &ranking->items[i];
	list->seen += ranking->seen;
}

/* The program's own spans say best what a request is. A batch job's threads have no stalls. */
static void choose_subjects(struct shortlist *list, struct slowest *slowest, struct report *report,
			    const struct program *program)
{
	const struct ranking *rankings = slowest->rankings;

	add_ranking(list, &rankings[RANKING_SPANS]);
	if (!list->count) {
		add_ranking(list, &rankings[RANKING_CALLS]);
		add_ranking(list, &rankings[RANKING_REPLIES]);
		add_ranking(list, &rankings[RANKING_SERVER_STALLS]);
		if (program->is_sum || program->mostly_waits || program->only_waits)
			add_ranking(list, &rankings[RANKING_OTHER_STALLS]);
	}
	qsort(list->subjects, list->count, sizeof(void *), compare_subjects);
	list->count = MIN(list->count, MIN(report->analysis->top, MAX_SLOWEST));
	for (size_t i = 0; i < list->count; i++) {
		slowest_explain(slowest, list->subjects[i]);
		list->reasons[i] = reasons_of_tree(report, slowest->histories,
						   &list->subjects[i]->tree, ALL_CAUSES);
	}
}

static void write_subjects_json(struct report *report, const struct shortlist *list)
{
	static const char *const types[] = { "span", "stall", "reply" };
	static const struct column columns[] = {
		{ "name", NULL, .type = CELL_TEXT },
		{ "type", NULL, .type = CELL_TEXT },
		{ "fields", NULL, .type = CELL_PREFORMATTED },
		{ "duration_ns", NULL, .type = CELL_DURATION },
		{ "begin_ns", NULL, .type = CELL_TIME },
		{ "began_earlier", NULL, .type = CELL_FLAG },
		{ "finished", NULL, .type = CELL_FLAG },
		{ "thread", NULL, .type = CELL_THREAD },
		{ "stack", NULL, .type = CELL_STACK },
		{ "causes", NULL, .type = CELL_JSON },
		{ 0 },
	};
	struct table *table = report_table(report, "slowest", NULL, columns);

	table->is_json_only = true;
	for (size_t i = 0; i < list->count; i++) {
		const struct subject *subject = list->subjects[i];
		struct preformatted fields = { "", .json = subject->fields_json ?: "{}" };
		const char *name = subject->type == SUBJECT_REPLY ?
					   report_format(report, "reply from %s", subject->name) :
				   subject->name ?:
						   "stall";

		TABLE_ADD(report, table, { .text = name }, { .text = types[subject->type] },
			  { .preformatted = arena_copy(&report->arena, &fields, sizeof(fields)) },
			  { duration_of(subject) }, { subject->begin }, { subject->began_earlier },
			  { subject->is_finished }, { .thread = subject->history->thread },
			  { .stack = subject->stack }, reasons_cell(report, list->reasons[i]));
	}
	table->unlisted = list->seen - list->count;
}

static bool comes_first(const struct subject *subject, const struct program *program)
{
	if (subject->type == SUBJECT_SPAN || !program->root)
		return true;
	if (program->only_waits ||
	    (!program->is_sum && (program->mostly_waits || subject->type == SUBJECT_REPLY ||
				  subject->history->process != program->root->process)))
		return false;
	return duration_of(subject) >= MIN(LONG_STALL_NS, program->reasons.ns / LONG_STALL_SHARE);
}

/* A stall that is much shorter than the longest is how the program always works. */
static bool is_worth_showing(const struct shortlist *list, size_t index,
			     const struct program *program, size_t top)
{
	uint64_t ns = duration_of(list->subjects[index]);

	if (list->subjects[index]->type == SUBJECT_SPAN || top > why_report.top)
		return true;
	return ns >= duration_of(list->subjects[0]) / LONG_STALL_SHARE &&
	       (program->is_sum ||
		ns >= MIN(LONG_STALL_NS, program->elapsed_ns / SMALLEST_STALL_SHARE));
}

static bool is_whole_program(const struct subject *subject, const struct program *program)
{
	return !program->is_sum && subject->history == program->root &&
	       duration_of(subject) >
		       program->reasons.ns - program->reasons.ns / SMALLEST_REST_SHARE;
}

static void write_text(struct report *report, const struct shortlist *list,
		       const struct program *program)
{
	bool has_subjects_first = list->count && comes_first(list->subjects[0], program);

	if (program->root && !has_subjects_first)
		why_write_program(report, program);
	for (size_t i = 0; i < list->count; i++) {
		if (is_worth_showing(list, i, program, report->analysis->top))
			why_write_subject(report, list->subjects[i], &list->reasons[i]);
	}
	if (program->root && has_subjects_first && !is_whole_program(list->subjects[0], program))
		why_write_program(report, program);
}

static void note_missing_events(struct report *report, const struct histories *histories)
{
	bool is_own_recording = report->analysis->has_all_needed;

	if (!histories->has_states && !histories->has_cpu_events)
		report_note(
			report,
			"The trace does not show when threads ran, so the time outside calls has no cause. Record with -e '*,@cpu,@sched' --stacks.");
	else if (!histories->has_states)
		report_note(
			report,
			"The trace does not show when threads ran, so time that no sample covers may be in the kernel or in a wait. Record with -e @sched too.");
	else if (histories->has_running && !histories->has_cpu_events && !is_own_recording)
		report_note(
			report,
			"The trace has no samples, so it cannot say which functions ran. They need -e @cpu.");
	if (histories->has_states && !histories->has_calls &&
	    !(is_own_recording && histories->has_runtime))
		report_note(
			report,
			"The trace has no libc calls, so each wait is named by what a poll of /proc found.");
}

static void note_doubts(struct report *report, const struct slowest *slowest,
			const struct shortlist *list, const struct program *program)
{
	const struct histories *histories = slowest->histories;
	unsigned int doubts = program->doubts;
	bool has_overlapped = false;

	for (size_t i = 0; i < list->count; i++) {
		has_overlapped |= list->subjects[i]->has_overlapped;
		doubts |= list->subjects[i]->tree.doubts;
	}
	if (histories->approximate_ns > program->elapsed_ns / DOUBTFUL_SHARE)
		report_note(
			report,
			"The times of running and waiting are from polls of /proc, and so are approximate.");
	if (histories->estimated_ns > program->elapsed_ns / DOUBTFUL_SHARE)
		report_note(
			report,
			"%s of waits were too short for a poll, and are named after similar waits.",
			report_duration(report, histories->estimated_ns));
	if (has_overlapped)
		report_note(
			report,
			"Some spans overlapped others or changed threads. Their causes are all that the thread that began them did meanwhile.");
	if (doubts & CAUSES_PRORATED)
		report_note(
			report,
			"Some waits were too long to keep in full, so the causes inside them are estimates. --begin and --end can choose a shorter time.");
	if (doubts & CAUSES_UNFOLLOWED)
		report_note(
			report,
			"Too many threads waited for each other to follow every wait. --begin and --end can choose a shorter time.");
}

static void note_requests(struct report *report, const struct slowest *slowest,
			  const struct shortlist *list)
{
	bool lacks_stages = false, shares_stages = false, crosses_gap = false;

	for (size_t i = 0; i < list->count; i++) {
		const struct subject *subject = list->subjects[i];

		lacks_stages |= subject->is_request && !subject->stages.track.count;
		shares_stages |= subject->stages.are_shared;
		crosses_gap |= subject->crosses_gap;
	}
	if (lacks_stages)
		report_note(
			report,
			"Some requests have no stages %s. TRACEPOINT_STAGE says which thread works for a request, and when.",
			report->analysis->end == INT64_MAX ? "in the trace" : "before --end");
	if (shares_stages)
		report_note(
			report,
			"Requests of different names had the same key at once, so a stage with that key counts for each of them.");
	if (crosses_gap)
		report_note(
			report,
			"Events were lost or the session's rules changed during some requests. A stage may be missing and look like time in a queue, and if keys are reused, the end may be a later request's.");
	if (slowest->reused_keys)
		report_note(report, "Left out: %s used again before it ended.",
			    report_count(report, slowest->reused_keys, "request whose key was",
					 "requests, each of whose keys was"));
}

static void write_why(void *state, struct report *report)
{
	struct shortlist *list = arena_alloc(&report->arena, sizeof(*list));
	struct slowest *slowest = state;
	struct program program;
	size_t deadlocks;

	slowest_finish(slowest);
	program = program_explain(slowest, report);
	choose_subjects(list, slowest, report, &program);
	deadlocks = report_deadlocks(report, thread_states_deadlocks(slowest->histories->states),
				     slowest->histories->locks)
			    .deadlocks;
	write_text(report, list, &program);
	write_subjects_json(report, list);
	write_program_json(report, &program);
	report_total(report, "duration_ns", program.elapsed_ns);
	report_total(report, "spans", slowest->rankings[RANKING_SPANS].seen);
	report_total(report, "deadlocks", deadlocks);
	write_causes(report, &program.reasons, slowest->histories->has_states);
	if (!report->headline) {
		report->has_no_data = true;
		report->headline = "The trace has no thread with any time to explain.";
		return;
	}
	if (program.is_still && program.threads > 1 && !deadlocks)
		report_note(
			report,
			"No thread had work. If it is stuck, `lttctf report threads` shows what each one waits for.");
	note_missing_events(report, slowest->histories);
	note_doubts(report, slowest, list, &program);
	note_requests(report, slowest, list);
}

/* The calls that are left out are frequent, and neither wait nor name a descriptor. */
const struct report_kind why_report = {
	.name = "why",
	.analyzer = &slowest_analyzer,
	.write = write_why,
	.patterns = "*,@cpu,@sched,!@memory,!@functions,!libc:readdir,!libc:lseek,!libc:epoll_ctl",
	.top = 3,
	.frames = 5,
};
