/* What each call of @files and @net does to descriptors, and which target it is charged to. */
#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/socket.h>

#include "tools/analysis/analyzers/socket-calls.h"

enum {
	USE = 1,
	OPEN,
	OPEN_ANONYMOUS,
	OPEN_PAIR,
	READ,
	WRITE,
	COPY,
	DUPLICATE,
	CONTROL,
	CLOSE,
	CLOSE_RANGE,
	CHANGE_DIRECTORY,
	SOCKET,
	BIND,
	GET_SOCKET_NAME,
	CONNECT,
	ACCEPT,
	LOOK_UP,
	FORK,
};

static const struct operation_row rows[] = {
	{ "open openat creat fopen freopen opendir shm_open mkstemp mkostemp mkstemps mkostemps",
	  OPEN },
	{ "tmpfile popen eventfd memfd_create signalfd timerfd_create inotify_init inotify_init1 epoll_create epoll_create1",
	  OPEN_ANONYMOUS },
	{ "pipe pipe2 openpty socketpair", OPEN_PAIR },
	{ "read pread readv preadv preadv2 eventfd_read recv recvfrom recvmsg recvmmsg", READ },
	{ "write pwrite writev pwritev pwritev2 eventfd_write vmsplice send sendto sendmsg sendmmsg",
	  WRITE },
	{ "sendfile splice copy_file_range tee", COPY },
	{ "dup dup2 dup3", DUPLICATE },
	{ "fcntl", CONTROL },
	{ "close fclose closedir pclose", CLOSE },
	{ "close_range closefrom", CLOSE_RANGE },
	{ "chdir fchdir", CHANGE_DIRECTORY },
	{ "socket", SOCKET },
	{ "bind", BIND },
	{ "getsockname", GET_SOCKET_NAME },
	{ "connect", CONNECT },
	{ "accept accept4", ACCEPT },
	{ "getaddrinfo gethostbyname gethostbyname_r", LOOK_UP },
	{ "fork forkpty posix_spawn", FORK },
	{ 0 },
};

static int classify(const struct event_class *class)
{
	int operation = event_class_operation(class, rows);

	if (operation || !class->label || !class->label->call)
		return operation;
	return strcmp(class->group, "@files") == 0 || strcmp(class->group, "@net") == 0 ? USE : 0;
}

static uint64_t bytes_moved(const struct event *event)
{
	int64_t result = event_number(event, FIELD_RESULT);

	if (result < 0)
		return 0;
	if (event->label->call[0] == 'e') /* eventfd_read and eventfd_write */
		return sizeof(uint64_t);
	return event_value(event, FIELD_BYTES) ? event_number(event, FIELD_BYTES) : result;
}

static void handle_transfer(struct targets *targets, const struct event *event, int operation,
			    struct target *target)
{
	const char *address = event_text(event, FIELD_ADDRESS);
	struct target *other = event->span ? event->span->slots[SPAN_OTHER_TARGET] : NULL;
	bool is_peek = operation == READ && event_number(event, FIELD_FLAGS) & MSG_PEEK &&
		       strcmp(event->class->group, "@net") == 0;

	if (address && *address && !target->id.name)
		target = socket_peer_target(targets, target, address);
	if (!target_add_call(targets, target, event) || is_peek)
		return;
	*(operation == WRITE ? &target->written_bytes : &target->read_bytes) += bytes_moved(event);
	if (other) {
		if (!other->calls++)
			other->first_stack = event_stack(event);
		other->repeated_calls += !other->id.protocol == !target->id.protocol;
		other->written_bytes += bytes_moved(event);
	}
}

static void handle_dup(struct targets *targets, const struct event *event, int operation)
{
	int64_t command = event_number(event, FIELD_COMMAND);
	int64_t fd = event_number(event, FIELD_FD);
	int64_t copy = event_number(event, FIELD_RESULT);
	struct description *description = description_of_field(targets, event, FIELD_FD);

	if (operation == DUPLICATE && copy != fd)
		descriptors_share(descriptors_of(event), copy, description,
				  open_closes_on_exec(event));
	else if (operation == CONTROL && (command == F_DUPFD || command == F_DUPFD_CLOEXEC))
		descriptors_share(descriptors_of(event), copy, description,
				  command == F_DUPFD_CLOEXEC);
	else if (operation == CONTROL && command == F_SETFD)
		descriptors_share(descriptors_of(event), fd, description,
				  event_number(event, FIELD_FLAGS) & FD_CLOEXEC);
}

/* Until fclose() ends it may still write, yet by then another thread may have the number. */
static void handle_close(const struct event *event)
{
	int64_t fd = event_number(event, FIELD_FD);

	if (!event->span ||
	    descriptors_find(descriptors_of(event), fd) == event->span->slots[SPAN_DESCRIPTION])
		descriptors_close(descriptors_of(event), fd);
}

static void handle_fork(struct targets *targets, const struct event *event)
{
	int64_t pid = event_number(event, event->span ? FIELD_PID : FIELD_RESULT);
	const struct process *child = analysis_find_process(targets->analysis, event->process, pid);

	/* A spawned child may have started already. */
	if (pid > 0 && !(child && event->span && child->first_time >= event->span->begin))
		descriptors_save_for_child(descriptors_of(event), pid);
}

/* A call is on what its descriptor led to when it began. */
static void handle_begin(struct targets *targets, const struct event *event, int operation)
{
	struct description *description;

	if (!event_value(event, FIELD_FD) || operation == CLOSE_RANGE)
		return;
	description = description_of_field(targets, event, FIELD_FD);
	event->span->slots[SPAN_TARGET] = description->target;
	if (operation == COPY)
		event->span->slots[SPAN_OTHER_TARGET] =
			description_of_field(targets, event, FIELD_OTHER_FD)->target;
	if (operation == CLOSE) {
		event->span->slots[SPAN_DESCRIPTION] = description;
		description->references++;
	}
}

static struct target *target_of_call(struct targets *targets, const struct event *event)
{
	if (event->span && event->span->slots[SPAN_TARGET])
		return event->span->slots[SPAN_TARGET];
	if (event_value(event, FIELD_FD))
		return description_of_field(targets, event, FIELD_FD)->target;
	return event_value(event, FIELD_PATH) ? target_of_path(targets, event) : NULL;
}

static void handle_use(struct targets *targets, const struct event *event, int operation)
{
	struct target *target = target_of_call(targets, event);

	if (!target)
		return;
	if (operation == READ || operation == WRITE || operation == COPY)
		handle_transfer(targets, event, operation, target);
	/* Programs close every number blindly, and that says nothing of any file. */
	else if (operation != CLOSE || event_failure(event) != EBADF)
		target_add_call(targets, target, event);
	if (operation == CLOSE)
		handle_close(event);
	else if (!event_has_errno(event) && (operation == DUPLICATE || operation == CONTROL))
		handle_dup(targets, event, operation);
	else if (!event_has_errno(event) && operation == CHANGE_DIRECTORY)
		descriptors_of(event)->directory = target->id.name;
}

static void handle_result(struct targets *targets, const struct event *event, int operation)
{
	switch (operation) {
	case OPEN:
		return open_handle_call(targets, event, open_target(targets, event));
	case OPEN_ANONYMOUS:
		return open_handle_call(targets, event, open_anonymous_target(targets, event));
	case OPEN_PAIR:
		return open_handle_pair(targets, event);
	case SOCKET:
		return socket_handle_new(targets, event);
	case BIND:
		return socket_handle_bind(targets, event);
	case GET_SOCKET_NAME:
		return socket_handle_getsockname(targets, event);
	case CONNECT:
		return socket_handle_connect(targets, event);
	case ACCEPT:
		return socket_handle_accept(targets, event);
	case CLOSE_RANGE:
		if (!event_has_errno(event))
			descriptors_close_range(
				descriptors_of(event), event_number(event, FIELD_FD),
				event->span ? (uint64_t)event_number(event, FIELD_OTHER_FD) :
					      UINT64_MAX,
				event_number(event, FIELD_FLAGS) & CLOSE_RANGE_CLOEXEC);
		return;
	case LOOK_UP:
		return socket_handle_lookup(targets, event);
	case FORK:
		return handle_fork(targets, event);
	default:
		return handle_use(targets, event, operation);
	}
}

/* An end without its beginning does not say what it was on, but an opened number is no longer what
 * it was. */
static void handle_end_without_begin(const struct event *event, int operation)
{
	bool is_stream = event->class->fields[FIELD_FD] >= 0;

	if ((operation == OPEN || operation == ACCEPT) && !event_has_errno(event))
		descriptors_close(descriptors_of(event),
				  event_number(event, is_stream ? FIELD_FD : FIELD_RESULT));
}

static void on_event(void *state, const struct event *event)
{
	struct targets *targets = state;

	targets->has_file_calls =
		targets->has_file_calls || strcmp(event->class->group, "@files") == 0;
	if (event->class->role == SPAN_BEGIN)
		handle_begin(state, event, event->operation);
	else if (event->class->role == SPAN_END && !event->span)
		handle_end_without_begin(event, event->operation);
	else
		handle_result(state, event, event->operation);
	if (event_ends_span(event))
		description_unref(event->span->slots[SPAN_DESCRIPTION]);
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	(void)state, (void)is_last;
	description_unref(innermost_span(thread)->slots[SPAN_DESCRIPTION]);
}

static void start_process(void *state, struct process *process)
{
	(void)state;
	descriptors_inherit(process);
}

/* Kept to the end, since a child may first record after its parent has gone. */
static void free_targets(void *state)
{
	struct targets *targets = state;

	FOR_EACH_VALUE(struct process, process, &targets->analysis->processes)
		descriptors_free(process->slots[PROCESS_DESCRIPTORS]);
	dictionary_free(&targets->all);
	dictionary_free(&targets->failures);
	free(targets->scratch.data);
}

const struct analyzer target_analyzer = {
	.size = sizeof(struct targets),
	.classify = classify,
	.event = on_event,
	.unfinished = on_unfinished,
	.process_start = start_process,
	.free = free_targets,
};
