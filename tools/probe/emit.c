#include "tools/probe/emit.h"

#include "tools/probe/clock.h"
#include "tools/probe/output.h"
#include "tools/probe/process-info.h"

/* Between two replies. The traces have them all. */
#define MAX_MESSAGES 8

static struct pairs messages;

bool emit_is_wanted(const struct process *process, const struct event_type *type)
{
	return !process->is_hidden && rules_sessions_for(process, type);
}

void emit_verdict(struct thread *thread, struct verdict verdict, const struct event_type *type,
		  const uint64_t *slots, const struct remote_stack *stack)
{
	struct process *process = thread->process;

	if (!verdict.sessions)
		return;
	process_info_open(process);
	FOR_EACH_BIT(session, verdict.sessions) {
		uint32_t id = stack ? process_info_stack(process, stack,
							 rules_session(session)->stack_depth) :
				      0;

		output_to_ring(thread, session, type, slots, stack ? &id : NULL);
	}
	if (verdict.triggers)
		output_fire_triggers(process, verdict.triggers, type);
}

void emit_to(struct thread *thread, uint32_t sessions, const struct event_type *type,
	     const uint64_t *slots, const struct remote_stack *stack)
{
	emit_verdict(thread, rules_judge(thread, type, slots, sessions, NULL), type, slots, stack);
}

void emit(struct thread *thread, const struct event_type *type, const uint64_t *slots,
	  const struct remote_stack *stack)
{
	emit_to(thread, LTTCTF_STATE_SESSIONS, type, slots, stack);
}

void emit_begin(struct thread *thread, struct span *span, const struct event_type *type,
		const uint64_t *slots)
{
	uint32_t sessions = rules_sessions_for(thread->process, type) & ~span->considered;
	struct verdict verdict = rules_judge(thread, type, slots, sessions, span);

	span->begin_ns = span->begin_ns ?: probe_now();
	span->considered |= sessions;
	span->recorded |= verdict.sessions;
	emit_verdict(thread, verdict, type, slots, NULL);
}

void emit_end(struct thread *thread, struct span *span, const struct event_type *type)
{
	if (span->begin_ns)
		emit_verdict(thread,
			     rules_judge_end(thread, type, (uint64_t[1]){ 0 },
					     LTTCTF_STATE_SESSIONS, span),
			     type, NULL, NULL);
	*span = (struct span){ 0 };
}

void emit_if_overdue(struct thread *thread, struct span *span, const struct event_type *type)
{
	output_fire_triggers(thread->process, rules_fire_overdue(thread, span, true), type);
}

void emit_losses(struct thread *thread, uint32_t sessions, uint64_t count,
		 enum lttctf_loss_cause cause)
{
	if (!sessions || !count || thread->process->is_hidden)
		return;
	process_info_open(thread->process);
	output_count_lost(thread, sessions, count, cause);
}

void emit_notice(struct process *process, const char *text)
{
	if (process->is_hidden)
		return;
	process_info_notice(process, text);
	emit_message(xformat("%s %s", process->program, text));
}

void emit_message(char *text)
{
	bool is_new = messages.count < MAX_MESSAGES;

	FOR_EACH_PAIR(message, &messages)
		is_new = is_new && strcmp(message->value, text) != 0;
	if (is_new)
		pairs_adopt(&messages, "notice", text);
	else
		free(text);
}

void emit_refusal(char *text)
{
	pairs_adopt(&messages, "error", text);
}

void emit_take_messages(struct pairs *reply)
{
	pairs_add_all(reply, &messages);
	pairs_free(&messages);
}
