/* The calls that make descriptors for files, pipes and the like. */
#include <fcntl.h>
#include <sys/mman.h>

#include "tools/analysis/analyzers/socket-calls.h"

/* O_CLOEXEC has one value for sockets, eventfd and the like too. */
bool open_closes_on_exec(const struct event *event)
{
	const char *mode = event_text(event, FIELD_MODE);

	/* popen() calls it `type`. */
	mode = mode ? mode : event_text(event, FIELD_FLAGS);
	if (event_class_is_one_of(event->class, "memfd_create"))
		return event_number(event, FIELD_FLAGS) & MFD_CLOEXEC;
	return event_number(event, FIELD_FLAGS) & O_CLOEXEC ||
	       (mode && memchr(mode, 'e', strcspn(mode, ","))) ||
	       event_class_is_one_of(event->class, "opendir shm_open io_uring_setup pidfd_open");
}

static bool count_open(struct targets *targets, const struct event *event, struct target *target)
{
	if (target_add_call(targets, target, event) && !event_has_errno(event))
		target->sums.opens++;
	return !event_has_errno(event);
}

/* A call that returns a FILE or a DIR gives its descriptor beside it. */
void open_handle_call(struct targets *targets, const struct event *event, struct target *target)
{
	bool is_stream = event->class->role == SPAN_END && event->class->fields[FIELD_FD] >= 0;
	bool is_pipe = event_class_is_one_of(event->class, "popen");

	if (count_open(targets, event, target))
		descriptors_open(descriptors_of(event),
				 event_number(event, is_stream ? FIELD_FD : FIELD_RESULT), target,
				 is_pipe ? OPEN_PIPE : OPEN_FILE, open_closes_on_exec(event));
}

/* freopen() with no path opens the same file again. O_TMPFILE names the file's directory. */
struct target *open_target(struct targets *targets, const struct event *event)
{
	const struct description *same = event->span ? event->span->slots[SPAN_DESCRIPTION] : NULL;
	bool is_unnamed = (event_number(event, FIELD_FLAGS) & O_TMPFILE) == O_TMPFILE;

	if (same && !event_text(event, FIELD_PATH))
		return same->target;
	return target_of_path(targets, event, is_unnamed ? "(tmpfile)" : "");
}

struct target *open_anonymous_target(struct targets *targets, const struct event *event)
{
	const char *call = event->label->libc_name;
	char name[40];

	if (event_class_is_one_of(event->class, "socketpair"))
		return target_named(targets, (struct target_name){ "(socketpair)",
								   socket_protocol(event), NULL });
	if (event_class_is_one_of(event->class, "popen"))
		call = "pipe";
	if (event_class_is_one_of(event->class, "io_uring_setup"))
		return target_named(targets, (struct target_name){ .name = "(io_uring)" });
	snprintf(name, sizeof(name), "(%.*s)", (int)strcspn(call, "_2"), call);
	return target_named(targets, (struct target_name){ .name = name });
}

void open_handle_pair(struct targets *targets, const struct event *event)
{
	struct target *target = open_anonymous_target(targets, event);
	enum description_kind kind = target->id.protocol ? socket_kind(event) : OPEN_FILE;

	if (event_class_is_one_of(event->class, "pipe pipe2"))
		kind = OPEN_PIPE;
	if (!count_open(targets, event, target))
		return;
	targets->pipes += kind == OPEN_PIPE;
	for (int is_second = 0; is_second < 2; is_second++) {
		int64_t fd = event_number(event, is_second ? FIELD_OTHER_FD : FIELD_FD);
		struct description *end = descriptors_open(descriptors_of(event), fd, target, kind,
							   open_closes_on_exec(event));

		end->is_read_end = kind == OPEN_PIPE && !is_second;
		end->pipe_number = kind == OPEN_PIPE ? targets->pipes : 0;
	}
}
