#include "tools/probe/rules.h"

#include "liblttctf/filter/conditions.h"
#include "liblttctf/shared/rules.h"
#include "tools/probe/clock.h"
#include "tools/probe/syscalls.h"

static struct lttctf_control copy;
static struct lttctf_session_settings settings[LTTCTF_MAX_SESSIONS];

/* Filters keep the address of the context, so there is one, for the thread that is being judged. */
static const struct thread *judged;
static char judged_program[LTTCTF_NAME_SIZE];

static int64_t get_id(uint8_t op)
{
	return op == LTTCTF_OP_PID ? judged->process->pid : judged->tid;
}

static const struct lttctf_filter_context filter_context = { get_id, judged_program };

uint32_t rules_renew(const struct lttctf_control *live)
{
	struct lttctf_rule_cursor cursor;
	uint32_t replaced = 0;

	do {
		cursor = lttctf_rules_begin(live);
		copy.header.generation = cursor.generation;
		if (cursor.bank)
			memcpy(&copy.banks[lttctf_bank_index(cursor.generation)], cursor.bank,
			       offsetof(struct lttctf_bank, rules) + cursor.bytes);
	} while (!lttctf_rules_unchanged(&cursor));
	for (unsigned int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		uint64_t old_id = settings[i].id;

		lttctf_rules_get_session(&copy, i, &settings[i]);
		replaced |= (uint32_t)(settings[i].id != old_id) << i;
	}
	return replaced;
}

const struct lttctf_control *rules_control(void)
{
	return &copy;
}

const struct lttctf_session_settings *rules_session(unsigned int index)
{
	return &settings[index];
}

/* Returns the state bits that matter here. */
static uint32_t match(const struct process *process, const struct lttctf_descriptor *descriptor,
		      int32_t pid, uint32_t sessions)
{
	const struct lttctf_process_id id = { .pid = pid, .program = process->program };

	sessions &= lttctf_rules_tracking(&copy, id);
	return lttctf_rules_match_from_outside(&copy, descriptor, id) &
	       (sessions | LTTCTF_STATE_CONDITIONAL);
}

static struct choice choose(const struct process *process, const struct event_type *type)
{
	const struct lttctf_descriptor *descriptor = type->descriptor;
	const struct reach *reach = &process->reach;
	uint32_t sessions = reach->is_for_all ? LTTCTF_STATE_SESSIONS : reach->sessions;
	struct choice choice;
	uint32_t state;

	if (type->group == LTTCTF_GROUP_SYSCALLS)
		sessions &= syscalls_sessions_for(process);
	state = sessions ? match(process, descriptor, process->pid, sessions) : 0;
	FOR_EACH_BIT(session, sessions) {
		if (reach->ancestors[session])
			state |= match(process, descriptor, reach->ancestors[session],
				       1U << session);
	}
	choice = (struct choice){ .sessions = state & LTTCTF_STATE_SESSIONS };
	/* A filter that this release compiled can fail to bind only for want of memory. */
	if (choice.sessions && (state & LTTCTF_STATE_CONDITIONAL))
		choice.conditions = must_have(
			(void *)lttctf_conditions_make(&copy, copy.header.generation | state,
						       descriptor, type->id, &filter_context));
	return choice;
}

void rules_choose(struct process *process)
{
	free(process->choices);
	process->choices = xcalloc(event_types.count, sizeof(struct choice));
	process->sessions = process->syscall_sessions = 0;
	/* Which events uprobes give shows only in the process's modules. */
	FOR_EACH_BIT(session, process->reach.sessions) {
		if (settings[session].id && settings[session].uses_uprobes)
			process->sessions |= 1U << session;
	}
	for (size_t i = 0; i < event_types.count; i++) {
		if (event_types.items[i]->group == LTTCTF_GROUP_JOURNAL)
			continue;
		process->choices[i] = choose(process, event_types.items[i]);
		process->sessions |= process->choices[i].sessions;
		if (event_types.items[i]->group == LTTCTF_GROUP_SYSCALLS)
			process->syscall_sessions |= process->choices[i].sessions;
	}
}

static bool holds(const struct lttctf_condition *condition, uint32_t counter, struct thread *thread,
		  const struct event_type *type, const uint64_t *slots)
{
	uint32_t *left = &thread->events_to_skip[counter % SAMPLE_COUNTERS];

	judged = thread;
	memcpy(judged_program, thread->process->program, sizeof(judged_program));
	if (!lttctf_filter_holds(&condition->filter, type->descriptor, slots))
		return false;
	if (!condition->sample_period)
		return true;
	if (*left && *left < condition->sample_period) {
		--*left;
		return false;
	}
	*left = condition->sample_period - 1;
	return true;
}

static uint32_t armed_bit(uint32_t timed_trigger)
{
	return 1U << timed_trigger % 32;
}

struct verdict rules_judge(struct thread *thread, const struct event_type *type,
			   const uint64_t *slots, uint32_t sessions, struct span *span)
{
	const struct choice *choice = &thread->process->choices[type->index];
	const struct lttctf_condition_set *set = choice->conditions;
	struct verdict verdict = { 0 };
	uint32_t timed = 0;
	uint32_t i = 0;

	sessions &= thread->process->is_hidden ? 0 : choice->sessions;
	if (!set)
		return (struct verdict){ .sessions = sessions };
	if (span && span->conditions != set) {
		span->conditions = set;
		span->armed = 0;
	}
	verdict.sessions = set->unconditional & sessions;
	LTTCTF_FOR_EACH_CONDITION(condition, i, set) {
		uint32_t session = condition->state_bits & sessions;

		timed += condition->longer_than_ns != 0;
		if (!session || !holds(condition, set->first_counter + i, thread, type, slots))
			continue;
		verdict.sessions |= session;
		if (condition->longer_than_ns && span)
			span->armed |= armed_bit(timed);
		else if (condition->is_trigger && !condition->longer_than_ns)
			verdict.triggers |= session;
	}
	return verdict;
}

uint32_t rules_fire_overdue(const struct thread *thread, struct span *span, bool is_open)
{
	uint32_t triggers = 0;
	uint32_t timed = 0;
	uint32_t i = 0;

	if (!span->armed)
		return 0;
	LTTCTF_FOR_EACH_CONDITION(condition, i, span->conditions) {
		if (!condition->longer_than_ns || !(span->armed & armed_bit(++timed)) ||
		    (is_open && !condition->fires_while_open) ||
		    probe_now() - span->begin_ns <= condition->longer_than_ns)
			continue;
		span->armed &= ~armed_bit(timed);
		triggers |= condition->state_bits;
	}
	return triggers & span->recorded & thread->process->sessions;
}

struct verdict rules_judge_end(struct thread *thread, const struct event_type *type,
			       const uint64_t *slots, uint32_t sessions, struct span *span)
{
	const struct choice *choice = &thread->process->choices[type->index];
	const struct lttctf_condition_set *set = choice->conditions;
	struct verdict verdict = { span->recorded & thread->process->sessions & sessions,
				   rules_fire_overdue(thread, span, false) };
	uint32_t i = 0;

	sessions &= thread->process->is_hidden ? 0 : choice->sessions;
	/* A rule for the end alone needs no beginning. */
	verdict.sessions |= (set ? set->unconditional : ~(uint32_t)span->considered) & sessions;
	if (!set)
		return verdict;
	LTTCTF_FOR_EACH_CONDITION(condition, i, set) {
		uint32_t session = condition->state_bits & sessions;

		if (!session || ((session & span->considered) && !condition->filter.reads_fields) ||
		    !holds(condition, set->first_counter + i, thread, type, slots))
			continue;
		verdict.sessions |= session;
		if (condition->is_trigger &&
		    (!condition->longer_than_ns ||
		     probe_now() - span->begin_ns > condition->longer_than_ns))
			verdict.triggers |= session;
	}
	return verdict;
}
