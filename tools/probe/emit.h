/* How a source records an event of a thread, at probe_now(), in each session that wants it. */
#ifndef LTTCTF_PROBE_EMIT_H
#define LTTCTF_PROBE_EMIT_H

#include "tools/common/pairs.h"
#include "tools/probe/rules.h"
#include "tools/remote/unwind.h"

bool emit_is_wanted(const struct process *process, const struct event_type *type);

/* `stack` may be NULL. */
void emit(struct thread *thread, const struct event_type *type, const uint64_t *slots,
	  const struct remote_stack *stack);

/* The same, but only to these sessions. */
void emit_to(struct thread *thread, uint32_t sessions, const struct event_type *type,
	     const uint64_t *slots, const struct remote_stack *stack);

/* The same for an event that the source has judged itself. */
void emit_verdict(struct thread *thread, struct verdict verdict, const struct event_type *type,
		  const uint64_t *slots, const struct remote_stack *stack);

/* If the span is open already, it begins only in the sessions that have not considered it. */
void emit_begin(struct thread *thread, struct span *span, const struct event_type *type,
		const uint64_t *slots);

/* The end has no fields. */
void emit_end(struct thread *thread, struct span *span, const struct event_type *type);

/* Fires the triggers of --open-for that are due. `type` is the beginning's. */
void emit_if_overdue(struct thread *thread, struct span *span, const struct event_type *type);

void emit_losses(struct thread *thread, uint32_t sessions, uint64_t count,
		 enum lttctf_loss_cause cause);

/* Stores the text in the trace, and tells the user "PROGRAM text". */
void emit_notice(struct process *process, const char *text);

/* Only tells the user, and not twice. It takes ownership of the text. */
void emit_message(char *text);

/* Makes the command give up with this message. It takes ownership of the text. */
void emit_refusal(char *text);

/* Moves the messages that have not been told yet to the reply. */
void emit_take_messages(struct pairs *reply);

#endif
