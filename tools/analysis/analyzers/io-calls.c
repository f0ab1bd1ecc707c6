/* What each call of @files and @net does to descriptors, and which target it is charged to. */
#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/socket.h>

#include "tools/analysis/analyzers/socket-calls.h"

enum {
	USE = 1,
	OPEN,
	OPEN_NAMELESS,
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
	OWN_NAME,
	CONNECT,
	ACCEPT,
	LOOK_UP,
	FORK,
};

static const struct operation_row rows[] = {
	{ "open openat creat fopen freopen opendir shm_open mkstemp mkostemp mkstemps mkostemps",
	  OPEN },
	{ "tmpfile popen eventfd memfd_create signalfd timerfd_create inotify_init inotify_init1 epoll_create epoll_create1",
	  OPEN_NAMELESS },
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
	{ "getsockname", OWN_NAME },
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

static void take_transfer(struct targets *targets, const struct event *event, int operation,
			  struct target *target)
{
	const char *address = event_text(event, FIELD_ADDRESS);
	struct target *other = event->span ? event->span->notes[SPAN_OTHER_TARGET] : NULL;
	bool is_peek = operation == READ && event_number(event, FIELD_FLAGS) & MSG_PEEK &&
		       strcmp(event->class->group, "@net") == 0;

	if (address && *address && !target->is.name)
		target = sockets_peer_target(targets, target, address);
	if (!target_charge(targets, target, event) || is_peek)
		return;
	*(operation == WRITE ? &target->written_bytes : &target->read_bytes) += bytes_moved(event);
	if (other) {
		if (!other->calls++)
			other->first_stack = event_stack(event);
		other->repeated_calls += !other->is.protocol == !target->is.protocol;
		other->written_bytes += bytes_moved(event);
	}
}

static void take_copy_of_descriptor(struct targets *targets, const struct event *event,
				    int operation)
{
	int64_t command = event_number(event, FIELD_COMMAND);
	int64_t fd = event_number(event, FIELD_FD);
	int64_t copy = event_number(event, FIELD_RESULT);
	struct description *description = described(targets, event, FIELD_FD);

	if (operation == DUPLICATE && copy != fd)
		descriptors_share(table_of(event), copy, description,
				  opening_closes_on_exec(event));
	else if (operation == CONTROL && (command == F_DUPFD || command == F_DUPFD_CLOEXEC))
		descriptors_share(table_of(event), copy, description, command == F_DUPFD_CLOEXEC);
	else if (operation == CONTROL && command == F_SETFD)
		descriptors_share(table_of(event), fd, description,
				  event_number(event, FIELD_FLAGS) & FD_CLOEXEC);
}

/* Until fclose() ends it may still write, yet by then another thread may have the number. */
static void take_close(const struct event *event)
{
	int64_t fd = event_number(event, FIELD_FD);

	if (!event->span ||
	    descriptors_find(table_of(event), fd) == event->span->notes[SPAN_DESCRIPTION])
		descriptors_close(table_of(event), fd);
}

static void take_fork(struct targets *targets, const struct event *event)
{
	int64_t pid = event_number(event, event->span ? FIELD_PID : FIELD_RESULT);
	const struct process *child = analysis_find_process(targets->analysis, event->process, pid);

	/* A spawned child may have started already. */
	if (pid > 0 && !(child && event->span && child->first_time >= event->span->begin))
		descriptors_bequeath(table_of(event), pid);
}

/* A call is on what its descriptor led to when it began. */
static void take_beginning(struct targets *targets, const struct event *event, int operation)
{
	struct description *description;

	if (!event_value(event, FIELD_FD) || operation == CLOSE_RANGE)
		return;
	description = described(targets, event, FIELD_FD);
	event->span->notes[SPAN_TARGET] = description->target;
	if (operation == COPY)
		event->span->notes[SPAN_OTHER_TARGET] =
			described(targets, event, FIELD_OTHER_FD)->target;
	if (operation == CLOSE) {
		event->span->notes[SPAN_DESCRIPTION] = description;
		description->references++;
	}
}

static struct target *target_of_call(struct targets *targets, const struct event *event)
{
	if (event->span && event->span->notes[SPAN_TARGET])
		return event->span->notes[SPAN_TARGET];
	if (event_value(event, FIELD_FD))
		return described(targets, event, FIELD_FD)->target;
	return event_value(event, FIELD_PATH) ? target_of_path(targets, event) : NULL;
}

static void take_use(struct targets *targets, const struct event *event, int operation)
{
	struct target *target = target_of_call(targets, event);

	if (!target)
		return;
	if (operation == READ || operation == WRITE || operation == COPY)
		take_transfer(targets, event, operation, target);
	/* Programs close every number blindly, and that says nothing of any file. */
	else if (operation != CLOSE || event_failure(event) != EBADF)
		target_charge(targets, target, event);
	if (operation == CLOSE)
		take_close(event);
	else if (!has_failed(event) && (operation == DUPLICATE || operation == CONTROL))
		take_copy_of_descriptor(targets, event, operation);
	else if (!has_failed(event) && operation == CHANGE_DIRECTORY)
		table_of(event)->directory = target->is.name;
}

static void take_ending(struct targets *targets, const struct event *event, int operation)
{
	switch (operation) {
	case OPEN:
		return opening_take(targets, event, opening_target(targets, event));
	case OPEN_NAMELESS:
		return opening_take(targets, event, opening_nameless_target(targets, event));
	case OPEN_PAIR:
		return opening_take_pair(targets, event);
	case SOCKET:
		return sockets_take_new(targets, event);
	case BIND:
		return sockets_take_bind(targets, event);
	case OWN_NAME:
		return sockets_take_own_name(targets, event);
	case CONNECT:
		return sockets_take_connect(targets, event);
	case ACCEPT:
		return sockets_take_accept(targets, event);
	case CLOSE_RANGE:
		if (!has_failed(event))
			descriptors_close_range(
				table_of(event), event_number(event, FIELD_FD),
				event->span ? (uint64_t)event_number(event, FIELD_OTHER_FD) :
					      UINT64_MAX,
				event_number(event, FIELD_FLAGS) & CLOSE_RANGE_CLOEXEC);
		return;
	case LOOK_UP:
		return sockets_take_lookup(targets, event);
	case FORK:
		return take_fork(targets, event);
	default:
		return take_use(targets, event, operation);
	}
}

/* An end without its beginning does not say what it was on, but an opened number is no longer what
 * it was. */
static void take_stray_end(const struct event *event, int operation)
{
	bool is_stream = event->class->fields[FIELD_FD] >= 0;

	if ((operation == OPEN || operation == ACCEPT) && !has_failed(event))
		descriptors_close(table_of(event),
				  event_number(event, is_stream ? FIELD_FD : FIELD_RESULT));
}

static void take_event(void *state, const struct event *event)
{
	struct targets *targets = state;

	targets->has_file_calls =
		targets->has_file_calls || strcmp(event->class->group, "@files") == 0;
	if (event->class->role == SPAN_BEGIN)
		take_beginning(state, event, event->operation);
	else if (event->class->role == SPAN_END && !event->span)
		take_stray_end(event, event->operation);
	else
		take_ending(state, event, event->operation);
	if (event_ends_span(event))
		description_drop(event->span->notes[SPAN_DESCRIPTION]);
}

static void take_unfinished(void *state, struct thread *thread, bool is_last)
{
	(void)state, (void)is_last;
	description_drop(innermost_span(thread)->notes[SPAN_DESCRIPTION]);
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
		descriptors_free(process->notes[PROCESS_DESCRIPTORS]);
	dictionary_free(&targets->all);
	dictionary_free(&targets->failures);
	free(targets->scratch.data);
}

const struct analyzer target_analyzer = {
	.size = sizeof(struct targets),
	.classify = classify,
	.event = take_event,
	.unfinished = take_unfinished,
	.process_start = start_process,
	.free = free_targets,
};
