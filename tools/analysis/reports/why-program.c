/*
 * Explains the whole run. A program that does one job took as long as its main thread, and what
 * that waited for. The time of a server is mostly a wait for work, so the work is added up instead.
 */
#include <sys/param.h>

#include "tools/analysis/reports/why.h"

/* As divisors of the elapsed time. */
#define SERVER_IDLE_SHARE 10
#define NO_WORK_SHARE 20
#define NO_WORK_SHARE_OF_SERVER 100

struct waiting {
	uint64_t idle_ns;
	uint64_t maybe_idle_ns;
};

static int64_t begin_of(const struct analysis *analysis, const struct history *history)
{
	return MAX(history->begin, analysis->begin);
}

static uint64_t length_of(const struct analysis *analysis, const struct history *history)
{
	int64_t end = history_last_seen(history);

	if (!history->thread || !history->is_selected || end == INT64_MAX)
		return 0;
	return end > begin_of(analysis, history) ? end - begin_of(analysis, history) : 0;
}

static bool is_main(const struct history *history)
{
	return history == &history->process->main;
}

static void add_history(struct cause_builder *builder, const struct history *history)
{
	causes_add(builder, history, begin_of(builder->histories->analysis, history),
		   history_last_seen(history));
}

/* Whatever a lock's holder or a peer does, the wait for it is no idleness. */
static struct waiting find_waiting(const struct cause_tree *tree)
{
	bool *is_open = xcalloc(tree->count, sizeof(*is_open));
	int64_t ns[IDLE + 1] = { 0 };

	is_open[0] = true;
	for (size_t i = 1; i < tree->count; i++) {
		const struct cause *cause = &tree->causes[i];
		const struct cause *parent = &tree->causes[cause->parent];

		if (!is_open[cause->parent] || cause->role == CAUSE_HOLDER)
			continue;
		is_open[i] = cause->role == CAUSE_CHILD || cause->activity->idleness;
		if (cause->parent && parent->role == CAUSE_PART)
			ns[parent->activity->idleness] -= (int64_t)cause->ns;
		if (cause->role == CAUSE_PART)
			ns[cause->activity->idleness] += (int64_t)cause->ns;
	}
	free(is_open);
	return (struct waiting){ MAX(0, ns[IDLE]), MAX(0, ns[MAY_BE_IDLE]) };
}

/* A thread that the trace says nothing of may well be blocked, so that is left out of `known_ns`.
 */
static uint64_t find_work(const struct cause_tree *tree, uint64_t *known_ns)
{
	uint64_t ns = 0;

	for (size_t i = 1; i < tree->count; i++) {
		const struct cause *cause = &tree->causes[i];
		const struct cause *parent = &tree->causes[cause->parent];

		if (cause->role != CAUSE_PART || cause->activity->idleness)
			continue;
		if (!cause->parent)
			ns += cause->ns;
		if (cause->parent ? cause->depth == 2 && parent->role == CAUSE_PART &&
					    parent->activity->type <= LAST_VAGUE_ACTIVITY :
				    cause->activity->type > LAST_VAGUE_ACTIVITY &&
					    cause->activity->type != DOING_BLOCKED)
			*known_ns += cause->ns;
	}
	return ns;
}

/* A server's master waits for all its workers, however busy one of them is. */
static uint64_t find_wait_for_servers(const struct cause_tree *tree)
{
	uint64_t ns = 0;

	for (size_t i = 1; i < tree->count; i++) {
		const struct cause *cause = &tree->causes[i];

		if (!cause->parent && cause->role == CAUSE_CHILD && is_main(cause->who) &&
		    cause->who->process->is_server)
			ns += cause->ns;
	}
	return ns;
}

struct survey {
	const struct history *main; /* of the first process */
	bool has_server;
	bool has_other_program;
};

static struct survey survey_threads(const struct histories *histories, struct program *program)
{
	const struct analysis *analysis = histories->analysis;
	int64_t begin = INT64_MAX, end = INT64_MIN;
	struct survey survey = { 0 };

	FOR_EACH_HISTORY(history, histories)
	{
		uint64_t length = length_of(analysis, history);

		if (!length)
			continue;
		begin = MIN(begin, begin_of(analysis, history));
		end = MAX(end, history_last_seen(history));
		program->root = program->root ?: history;
		program->threads++;
		program->processes += is_main(history);
		survey.has_server |= history->process->is_server;
		if (!is_main(history))
			continue;
		if (!survey.main)
			program->root = survey.main = history;
		else if (!history->process->parent && length > length_of(analysis, survey.main) / 2)
			survey.has_other_program = true;
	}
	program->elapsed_ns = program->root ? end - begin : 0;
	return survey;
}

static struct cause_tree add_up_threads(struct slowest *slowest, size_t count)
{
	struct cause_builder builder = { slowest->histories, .follows_only_work = true };

	FOR_EACH_HISTORY(history, slowest->histories)
	{
		if (!length_of(slowest->analysis, history))
			continue;
		builder.allowance += 2 * FULL_ALLOWANCE / count + 1;
		add_history(&builder, history);
	}
	return causes_finish(&builder);
}

static void choose_basis(struct program *program, const struct histories *histories,
			 const struct survey *survey, const struct cause_tree *path,
			 const struct cause_tree *all)
{
	uint64_t elapsed = program->elapsed_ns;
	uint64_t path_ns = path->causes[0].ns;
	struct waiting waiting = find_waiting(path);
	uint64_t waiting_ns = MIN(path_ns, waiting.idle_ns + waiting.maybe_idle_ns);
	uint64_t known_ns = 0;
	uint64_t work_ns = find_work(all, &known_ns);
	bool has_no_work =
		survey->has_server ?
			!histories->requests && work_ns < elapsed / NO_WORK_SHARE_OF_SERVER :
			work_ns < elapsed / NO_WORK_SHARE;

	if (!survey->main || survey->has_other_program || path_ns < elapsed / 2) {
		program->is_sum = true;
		return;
	}
	program->mostly_waits = waiting_ns > elapsed / 2;
	program->is_sum =
		waiting.idle_ns > elapsed / SERVER_IDLE_SHARE ||
		(!survey->main->has_exited && find_wait_for_servers(path) > elapsed / 2) ||
		(program->mostly_waits &&
		 (survey->has_server || known_ns > path_ns - waiting_ns + waiting_ns / 2));
	program->is_still = has_no_work && program->mostly_waits && !survey->main->has_exited;
	program->only_waits = program->is_sum && has_no_work;
	program->is_sum &= !has_no_work;
}

struct program program_explain(struct slowest *slowest, struct report *report)
{
	struct cause_builder builder = { slowest->histories, .allowance = FULL_ALLOWANCE };
	const struct histories *histories = slowest->histories;
	struct program program = { 0 };
	struct survey survey = survey_threads(histories, &program);
	struct cause_tree path, all;

	if (!program.root)
		return program;
	if (survey.main)
		add_history(&builder, survey.main);
	path = causes_finish(&builder);
	all = add_up_threads(slowest, program.threads);
	choose_basis(&program, histories, &survey, &path, &all);
	program.reasons = program.is_sum ? reasons_of_tree(report, histories, &all, WORK_CAUSES) :
					   reasons_of_tree(report, histories, &path, ALL_CAUSES);
	program.doubts = program.is_sum ? all.doubts : path.doubts;
	if (program.is_sum)
		program.idle = reasons_of_tree(report, histories, &all, IDLE_CAUSES);
	free(path.causes);
	free(all.causes);
	return program;
}
