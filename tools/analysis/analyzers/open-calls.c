/* The calls that make descriptors for files, pipes and the like. */
#include <fcntl.h>
#include <sys/mman.h>

#include "tools/analysis/analyzers/socket-calls.h"

/* O_CLOEXEC has one value for sockets, eventfd and the like too. */
bool open_closes_on_exec(const struct event *event)
{
	const char *mode = event_text(event, FIELD_MODE);

	if (event_class_is_one_of(event->class, "memfd_create"))
		return event_number(event, FIELD_FLAGS) & MFD_CLOEXEC;
	return event_number(event, FIELD_FLAGS) & O_CLOEXEC ||
	       (mode && memchr(mode, 'e', strcspn(mode, ","))) ||
	       event_class_is_one_of(event->class, "opendir shm_open");
}

/* A call that returns a FILE or a DIR gives its descriptor beside it. */
void open_handle_call(struct targets *targets, const struct event *event, struct target *target)
{
	bool is_stream = event->class->role == SPAN_END && event->class->fields[FIELD_FD] >= 0;

	if (target_add_call(targets, target, event) && !event_has_errno(event))
		target->opens++;
	if (!event_has_errno(event))
		descriptors_open(descriptors_of(event),
				 event_number(event, is_stream ? FIELD_FD : FIELD_RESULT), target,
				 open_closes_on_exec(event));
}

/* freopen() with no path opens the same file again. */
struct target *open_target(struct targets *targets, const struct event *event)
{
	struct target *same = event->span ? event->span->slots[SPAN_TARGET] : NULL;

	return same && !event_text(event, FIELD_PATH) ? same : target_of_path(targets, event);
}

struct target *open_anonymous_target(struct targets *targets, const struct event *event)
{
	const char *call = event->label->call;
	char name[40];

	if (event_class_is_one_of(event->class, "socketpair"))
		return socket_new_target(targets, event);
	if (event_class_is_one_of(event->class, "popen"))
		call = "pipe";
	snprintf(name, sizeof(name), "(%.*s)", (int)strcspn(call, "_2"), call);
	return target_named(targets, (struct target_name){ .name = name });
}

void open_handle_pair(struct targets *targets, const struct event *event)
{
	struct target *target = open_anonymous_target(targets, event);

	if (target_add_call(targets, target, event) && !event_has_errno(event))
		target->opens++;
	if (event_has_errno(event))
		return;
	descriptors_open(descriptors_of(event), event_number(event, FIELD_FD), target,
			 open_closes_on_exec(event));
	descriptors_open(descriptors_of(event), event_number(event, FIELD_OTHER_FD), target,
			 open_closes_on_exec(event));
}
