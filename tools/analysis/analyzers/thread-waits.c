/* What a thread is blocked in, from the fields of sched:state and in words. */
#include "tools/analysis/analyzers/thread-states.h"

#include "tools/analysis/analyzers/locks.h"
#include "tools/analysis/analyzers/rare-field.h"
#include "tools/analysis/tables/report.h"
#include "tools/text/format.h"

static const char *text_field(struct analysis *analysis, const struct event *event,
			      const char *name)
{
	const char *text = rare_text(event, name);

	return text && *text ? analysis_intern(analysis, text) : NULL;
}

const struct thread_wait *thread_wait_of(struct thread_states *states, const struct event *event,
					 bool is_woken)
{
	struct analysis *analysis = states->analysis;
	const struct ctf_value *kind = rare_value(event, "wait");
	struct thread_wait wait;
	const struct stack **latest;
	struct thread_wait *kept;

	/* Its bytes are the key, padding and all. */
	memset(&wait, 0, sizeof(wait));
	wait.kind = kind && kind->type->kind == CTF_ENUM && kind->bits < WAIT_KINDS ? kind->bits :
										      WAIT_OTHER;
	wait.call = text_field(analysis, event, "call");
	wait.kernel_function = text_field(analysis, event, "wchan");
	wait.local = text_field(analysis, event, "local_addr");
	wait.stack = event_stack(event);
	wait.fd = rare_number(event, "fd", -1);
	wait.address = rare_number(event, "lock", 0);
	wait.owner = rare_number(event, "owner", 0);
	wait.is_owner_gone = rare_number(event, "owner_gone", 0);
	wait.is_server = rare_number(event, "server", 0);
	wait.has_timeout = rare_number(event, "timed", 0);
	wait.is_hidden = rare_number(event, "hidden", 0);
	wait.target = wait.address ?
			      lock_name_at(analysis,
					   image_location(event->image, wait.address, event->time),
					   wait.address) :
		      text_field(analysis, event, "addr") ?:
		      wait.is_server && wait.local	  ? wait.local :
							    text_field(analysis, event, "path");
	/* While a mutex changes hands, it looks like any other lock. */
	if (wait.kind == WAIT_MUTEX)
		DICTIONARY_GET(&states->mutexes, bool, KEY(event->process), wait.address);
	else if (wait.kind == WAIT_FUTEX_LOCK &&
		 DICTIONARY_FIND(&states->mutexes, KEY(event->process), wait.address))
		wait.kind = WAIT_MUTEX;
	/* A thread that woke while it was polled has no stack, so its last in this call serves. */
	latest = DICTIONARY_GET(&states->stacks, const struct stack *, KEY(event->thread),
				KEY(wait.call), wait.fd, wait.address);
	if (!is_woken)
		*latest = wait.stack;
	wait.stack = wait.stack ?: *latest;
	kept = dictionary_get(&states->waits, &wait, sizeof(wait), sizeof(wait));
	*kept = wait;
	return kept;
}

static bool is_owned_by_thread(const struct thread_wait *wait)
{
	return wait->owner && wait_kind_has_thread(wait->kind);
}

struct thread *thread_wait_owner(const struct thread *waiter, const struct thread_wait *wait)
{
	struct thread **owner =
		is_owned_by_thread(wait) ? map_find(&waiter->process->threads, wait->owner) : NULL;

	return owner ? *owner : NULL;
}

bool thread_wait_is_idle(const struct thread_wait *wait)
{
	switch (wait->kind) {
	case WAIT_CONDITION:
	case WAIT_SEMAPHORE:
	case WAIT_FUTEX:
	case WAIT_TERMINAL:
	case WAIT_ACCEPT:
	case WAIT_EVENTS:
	case WAIT_SIGNAL:
		return true;
	/* A server that cannot send has a slow client. */
	case WAIT_NET:
		return wait->is_server &&
		       !(wait->call && (strstr(wait->call, "send") || strstr(wait->call, "write")));
	default:
		return false;
	}
}

static void add_owner(struct buffer *out, const char *words, const struct thread *waiter,
		      const struct thread_wait *wait)
{
	const struct thread *owner = thread_wait_owner(waiter, wait);

	if (!wait->owner)
		return;
	buffer_add_text(out, words);
	if (owner == waiter) {
		buffer_add_text(out, "itself");
	} else if (owner) {
		cell_add_text(out, &(struct analysis){ 0 }, CELL_THREAD,
			      (union cell){ .thread = owner }, 0);
	} else {
		buffer_add_text(out, is_owned_by_thread(wait) ? "thread " :
				     wait->kind == WAIT_CHILD ? "child " :
								"pid ");
		format_signed(out, wait->owner);
	}
	if (wait->is_owner_gone)
		buffer_add_text(out,
				owner ? ", which has exited" : ", which is not in this process");
}

static void add_words(struct buffer *out, const char *before, const char *text)
{
	if (!text)
		return;
	buffer_add_text(out, before);
	buffer_add_text(out, text);
}

void thread_wait_add_text(struct buffer *out, const struct thread *waiter,
			  const struct thread_wait *wait)
{
	const char *call = wait->call ?: wait->kernel_function ?: "blocked";

	switch (wait->kind) {
	case WAIT_MUTEX:
	case WAIT_RWLOCK:
	case WAIT_FUTEX_LOCK:
	case WAIT_CONDITION:
	case WAIT_SEMAPHORE:
	case WAIT_BARRIER:
	case WAIT_FUTEX:
		buffer_add_text(out, wait_kind_name(wait->kind));
		add_words(out, " ", wait->target);
		return add_owner(out, ", held by ", waiter, wait);
	case WAIT_JOIN:
		buffer_add_text(out, "join");
		return add_owner(out, " of ", waiter, wait);
	case WAIT_CHILD:
		buffer_add_text(out, call);
		buffer_add_text(out, wait->owner ? "" : " for a child");
		return add_owner(out, " for ", waiter, wait);
	case WAIT_PAGE:
		buffer_add_text(out, "page fault");
		return add_words(out, " in ", wait->kernel_function);
	case WAIT_STOPPED:
		return buffer_add_text(out, "stopped by a signal or a debugger");
	case WAIT_EVENTS:
		buffer_add_text(out, call);
		return add_words(out, wait->is_server ? ", listening on " : " ", wait->target);
	case WAIT_PIPE:
		buffer_add_text(out, call);
		add_words(out, " ", wait->target ?: wait->call ? "pipe" : NULL);
		return add_owner(out, ", shared with ", waiter, wait);
	default:
		buffer_add_text(out, call);
		buffer_add_text(out, wait->kind == WAIT_NET && wait->is_server ? " client" : "");
		add_words(out, " ", wait->target);
		add_owner(out, ", held by ", waiter, wait);
	}
}

/* In a static program, and for Go's own wrappers, only the names tell. */
static bool is_in_libc(struct location *location)
{
	static const char *const starts[] = { "__",	  "pthread_", "runtime.",
					      "runtime/", "syscall.", "internal/" };
	uint64_t offset;
	const char *name;

	if (location_is_in(location, "libc.so") || location_is_in(location, "libpthread.so") ||
	    location_is_in(location, "liblttctf-preload"))
		return true;
	name = location_symbol(location, &offset);
	for (size_t i = 0; name && i < ARRAY_SIZE(starts); i++) {
		if (strncmp(name, starts[i], strlen(starts[i])) == 0)
			return true;
	}
	return false;
}

struct stack stack_above_libc(const struct stack *stack)
{
	size_t skipped = 0;

	while (skipped < stack->count && is_in_libc(stack->locations[skipped]))
		skipped++;
	if (skipped == stack->count)
		return *stack;
	return (struct stack){ stack->locations + skipped, stack->count - skipped,
			       .is_truncated = stack->is_truncated };
}
