/* What each call of @files and @net does to descriptors, and which target it is charged to. */
#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "tools/analysis/analyzers/described.h"
#include "tools/analysis/analyzers/replies.h"
#include "tools/analysis/analyzers/socket-calls.h"
#include "tools/analysis/analyzers/transfers.h"
#include "tools/analysis/pass/system-calls.h"
#include "tools/ctf/read/images.h"

#define MAX_LIVE_CHILDREN 1024

enum {
	USE = 1,
	OPEN,
	OPEN_ANONYMOUS,
	OPEN_PAIR,
	READ,
	WRITE,
	SPLICE_MEMORY,
	COPY,
	MESSAGE_RECEIVED,
	MESSAGE_SENT,
	SYNC,
	SIGNAL_FD,
	DUPLICATE,
	CONTROL,
	CONTROL_DEVICE,
	OPEN_AS_DIRECTORY,
	CLOSE,
	CLOSE_RANGE,
	CHANGE_DIRECTORY,
	SOCKET,
	BIND,
	GET_SOCKET_NAME,
	GET_PEER_NAME,
	GET_SOCKET_OPTION,
	SHUT_DOWN,
	CONNECT,
	ACCEPT,
	LOOK_UP,
	FORK,
	VFORK,
	CLONE,
	FILE_DESCRIBED,
	SOCKET_DESCRIBED,
};

static const struct operation_row rows[] = {
	{ "open openat creat fopen freopen opendir shm_open mkstemp mkostemp mkstemps mkostemps",
	  OPEN },
	{ "tmpfile popen eventfd memfd_create timerfd_create inotify_init inotify_init1 epoll_create epoll_create1 "
	  "io_uring_setup pidfd_open userfaultfd",
	  OPEN_ANONYMOUS },
	{ "pipe pipe2 openpty socketpair", OPEN_PAIR },
	{ "read pread readv preadv preadv2 eventfd_read recv recvfrom recvmsg recvmmsg", READ },
	{ "write pwrite writev pwritev pwritev2 dprintf eventfd_write send sendto sendmsg sendmmsg",
	  WRITE },
	{ "vmsplice", SPLICE_MEMORY },
	{ "sendfile splice copy_file_range tee", COPY },
	{ "recvmmsg_message", MESSAGE_RECEIVED },
	{ "sendmmsg_message", MESSAGE_SENT },
	{ "fsync fdatasync sync_file_range syncfs sync msync", SYNC },
	{ "signalfd", SIGNAL_FD },
	{ "dup dup2 dup3", DUPLICATE },
	{ "fcntl", CONTROL },
	{ "ioctl", CONTROL_DEVICE },
	{ "fdopendir", OPEN_AS_DIRECTORY },
	{ "close fclose closedir pclose", CLOSE },
	{ "close_range closefrom", CLOSE_RANGE },
	{ "chdir fchdir", CHANGE_DIRECTORY },
	{ "socket", SOCKET },
	{ "bind", BIND },
	{ "getsockname", GET_SOCKET_NAME },
	{ "getpeername", GET_PEER_NAME },
	{ "getsockopt", GET_SOCKET_OPTION },
	{ "shutdown", SHUT_DOWN },
	{ "connect", CONNECT },
	{ "accept accept4", ACCEPT },
	{ "getaddrinfo gethostbyname gethostbyname_r getnameinfo gethostbyaddr_r", LOOK_UP },
	{ "fork forkpty posix_spawn", FORK },
	{ "vfork", VFORK },
	{ "clone", CLONE },
	{ 0 },
};

static int classify(const struct event_class *class)
{
	int operation = event_class_operation(class, rows);

	if (strcmp(class->name, "lttctf:file") == 0)
		return FILE_DESCRIBED;
	if (strcmp(class->name, "lttctf:socket") == 0)
		return SOCKET_DESCRIBED;
	if (operation || !class->label || !class->label->call)
		return operation;
	return strcmp(class->group, "@files") == 0 || strcmp(class->group, "@net") == 0 ? USE : 0;
}

/* A call is on what its descriptor led to when it began. */
static struct description *description_of_call(struct targets *targets, const struct event *event)
{
	if (event->span && event->span->slots[SPAN_DESCRIPTION])
		return event->span->slots[SPAN_DESCRIPTION];
	return description_of_field(targets, event, FIELD_FD);
}

static void keep_for_span(struct targets *targets, const struct event *event, enum span_slot slot,
			  enum field field)
{
	struct description *description = description_of_field(targets, event, field);

	description->references++;
	event->span->slots[slot] = description;
}

static void handle_begin(struct targets *targets, const struct event *event, int operation)
{
	descriptors_of(event)->vforks += operation == VFORK || operation == CLONE;
	if (!event_value(event, FIELD_FD) || operation == CLOSE_RANGE)
		return;
	keep_for_span(targets, event, SPAN_DESCRIPTION, FIELD_FD);
	if (operation == COPY)
		keep_for_span(targets, event, SPAN_OTHER_DESCRIPTION, FIELD_OTHER_FD);
}

static void leave_span(const struct span_state *span, const struct process *process)
{
	struct descriptors *table = process->slots[PROCESS_DESCRIPTORS];

	if (table->vforks && !span->is_repeat && event_class_is_one_of(span->class, "vfork clone"))
		table->vforks--;
	description_unref(span->slots[SPAN_DESCRIPTION]);
	description_unref(span->slots[SPAN_OTHER_DESCRIPTION]);
}

/* Follows the calls that copy a descriptor, or change whether exec closes it. */
static void handle_dup(struct targets *targets, const struct event *event, int operation,
		       struct description *description)
{
	struct fd_table *table = &descriptors_of(event)->open;
	int64_t command = event_number(event, FIELD_COMMAND);
	uint32_t fd = (uint32_t)event_number(event, FIELD_FD);
	uint32_t copy = (uint32_t)event_number(event, FIELD_RESULT);

	if (copy != fd &&
	    (operation == DUPLICATE ||
	     (operation == CONTROL && (command == F_DUPFD || command == F_DUPFD_CLOEXEC)))) {
		description->is_duplicated = true;
		replies_close(targets, event, copy, copy);
		fd_table_set(table, copy, description,
			     operation == CONTROL ? command == F_DUPFD_CLOEXEC :
						    open_closes_on_exec(event));
	} else if (operation == CONTROL && command == F_SETFD) {
		fd_table_set(table, fd, description, event_number(event, FIELD_FLAGS) & FD_CLOEXEC);
	} else if (operation == CONTROL_DEVICE && (command == FIOCLEX || command == FIONCLEX)) {
		fd_table_set(table, fd, description, command == FIOCLEX);
	} else if (operation == OPEN_AS_DIRECTORY) {
		fd_table_set(table, fd, description, true);
	}
}

/* Until fclose() ends it may still write, yet by then another thread may have the number. */
static void handle_close(struct targets *targets, const struct event *event)
{
	struct description *description = description_of_call(targets, event);
	int64_t fd = event_number(event, FIELD_FD);

	/* Programs close every number blindly, and that says nothing of any file. */
	if (event_failure(event) != EBADF)
		target_add_call(targets, description->target, event);
	if (descriptors_find(descriptors_of(event), fd) == description)
		replies_close(targets, event, (uint32_t)fd, (uint32_t)fd);
}

static void handle_close_range(struct targets *targets, const struct event *event)
{
	uint32_t first = (uint32_t)event_number(event, FIELD_FD);
	uint32_t last = event->span ? (uint32_t)event_number(event, FIELD_OTHER_FD) : UINT32_MAX;

	if (event_has_errno(event))
		return;
	if (event_number(event, FIELD_FLAGS) & CLOSE_RANGE_CLOEXEC)
		fd_table_close(&descriptors_of(event)->open, first, last, true);
	else
		replies_close(targets, event, first, last);
}

/* freopen() closes its stream's descriptor, even if it then fails. */
static void handle_open(struct targets *targets, const struct event *event)
{
	const struct span_state *span = event->span;
	struct target *target = open_target(targets, event);

	if (span && span->slots[SPAN_DESCRIPTION]) {
		uint32_t fd = (uint32_t)span->fields.items[span->class->fields[FIELD_FD]].bits;

		if (descriptors_find(descriptors_of(event), (int)fd) ==
		    span->slots[SPAN_DESCRIPTION])
			replies_close(targets, event, fd, fd);
	}
	open_handle_call(targets, event, target);
}

static void handle_fork(struct targets *targets, const struct event *event)
{
	bool is_exact = event_class_is_one_of(event->class, "fork clone");
	int64_t pid = analysis_child_pid(
		targets->analysis, event->process,
		event_number(event, event->span && !is_exact ? FIELD_PID : FIELD_RESULT));
	const struct process *child = analysis_find_process(targets->analysis, event->process, pid);

	if (event->is_repeat || (is_exact && event_number(event, FIELD_FLAGS) & CLONE_THREAD))
		return;
	/* In a live feed most children are in another analysis, and never take what was saved. */
	if (targets->analysis->is_live &&
	    descriptors_of(event)->children.count >= MAX_LIVE_CHILDREN)
		descriptors_forget_children(descriptors_of(event));
	/* A spawned child may have started already. */
	if (pid > 0 && !(child && event->span && child->first_time >= event->span->begin))
		descriptors_save_for_child(descriptors_of(event), pid, is_exact);
}

static void handle_sync(struct targets *targets, const struct event *event)
{
	struct target_name name = { .name = event_class_is_one_of(event->class, "msync") ?
						    "(mapped files)" :
						    "(all files)" };
	struct target *target = event_value(event, FIELD_FD) ?
					description_of_call(targets, event)->target :
					target_named(targets, name);

	if (target_add_call(targets, target, event))
		target->sums.sync_ns += call_time(event);
}

static void handle_use(struct targets *targets, const struct event *event, int operation)
{
	struct description *description =
		event_value(event, FIELD_FD) ? description_of_call(targets, event) : NULL;
	struct target *target;

	if (!description && !event_value(event, FIELD_PATH))
		return;
	target = description ? description->target : target_of_path(targets, event, "");
	target_add_call(targets, target, event);
	if (description && description->kind == OPENED_UNSEEN && event_failure(event) == EBADF)
		descriptors_close(descriptors_of(event), event_number(event, FIELD_FD));
	if (event_has_errno(event))
		return;
	if (operation == CHANGE_DIRECTORY) {
		descriptors_of(event)->directory = target->id.name;
		descriptors_of(event)->has_changed_directory = true;
	} else if (description) {
		handle_dup(targets, event, operation, description);
	}
}

static void handle_transfer(struct targets *targets, const struct event *event, int operation)
{
	struct description *description = description_of_call(targets, event);

	if (operation == SPLICE_MEMORY)
		operation = event_number(event, FIELD_FROM_PIPE) || description->is_read_end ?
				    READ :
				    WRITE;
	if (operation != COPY)
		transfer_handle_call(targets, event, description, operation == WRITE);
	else if (event->span && event->span->slots[SPAN_OTHER_DESCRIPTION])
		transfer_handle_copy(targets, event, description,
				     event->span->slots[SPAN_OTHER_DESCRIPTION]);
}

static void handle_result(struct targets *targets, const struct event *event, int operation)
{
	switch (operation) {
	case OPEN:
		return handle_open(targets, event);
	/* Given a descriptor, it only changes that one's signals. */
	case SIGNAL_FD:
		if (event_number(event, FIELD_FD) != -1)
			return handle_use(targets, event, operation);
		__attribute__((fallthrough));
	case OPEN_ANONYMOUS:
		return open_handle_call(targets, event, open_anonymous_target(targets, event));
	case OPEN_PAIR:
		return open_handle_pair(targets, event);
	case READ:
	case WRITE:
	case SPLICE_MEMORY:
	case COPY:
		return handle_transfer(targets, event, operation);
	case MESSAGE_RECEIVED:
	case MESSAGE_SENT:
		return transfer_handle_message(targets, event, operation == MESSAGE_SENT);
	case SYNC:
		return handle_sync(targets, event);
	case CLOSE:
		return handle_close(targets, event);
	case FILE_DESCRIBED:
		return described_handle_file(targets, event);
	case SOCKET_DESCRIBED:
		return described_handle_socket(targets, event);
	case SOCKET:
		return socket_handle_new(targets, event);
	case BIND:
		return socket_handle_bind(targets, event);
	case GET_SOCKET_NAME:
		return socket_handle_getsockname(targets, event);
	case GET_PEER_NAME:
		return socket_handle_getpeername(targets, event);
	case SHUT_DOWN:
		return socket_handle_shutdown(targets, event);
	case GET_SOCKET_OPTION:
		return socket_handle_getsockopt(targets, event);
	case CONNECT:
		target_add_call(targets,
				socket_connect(targets, description_of_call(targets, event), event),
				event);
		return;
	case ACCEPT:
		return socket_handle_accept(targets, event);
	case CLOSE_RANGE:
		return handle_close_range(targets, event);
	case LOOK_UP:
		return socket_handle_lookup(targets, event);
	case FORK:
	case CLONE:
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
	bool opens =
		operation == OPEN || operation == ACCEPT ||
		(event->label->is_system_call &&
		 (operation == OPEN_ANONYMOUS || operation == SOCKET || operation == DUPLICATE));

	if (opens && !event_has_errno(event))
		descriptors_close(descriptors_of(event),
				  event_number(event, is_stream ? FIELD_FD : FIELD_RESULT));
}

static void on_event(void *state, const struct event *seen)
{
	struct targets *targets = state;
	struct event copy;
	const struct event *event = event_as_call(seen, &copy);

	if (!event)
		return;
	targets->has_file_calls =
		targets->has_file_calls || strcmp(event->class->group, "@files") == 0;
	if (event->class->role == SPAN_BEGIN)
		handle_begin(state, event, event->operation);
	else if (event->class->role == SPAN_END && !event->span)
		handle_end_without_begin(event, event->operation);
	else
		handle_result(state, event, event->operation);
	if (event->class->role != SPAN_BEGIN)
		timeouts_follow(&targets->timeouts, event);
	if (event_ends_span(event))
		leave_span(event->span, event->process);
}

/* Charges the call, but not what it would have done had it returned. */
static void handle_unfinished(struct targets *targets, const struct event *event, int operation)
{
	struct description *description = event->span->slots[SPAN_DESCRIPTION];

	if (operation == OPEN)
		target_add_call(targets, open_target(targets, event), event);
	else if (operation == CONNECT && description)
		target_add_call(targets, socket_wanted_peer(targets, description, event), event);
	else if (operation == READ || operation == WRITE || operation == SPLICE_MEMORY ||
		 operation == COPY || operation == SYNC || operation == LOOK_UP)
		handle_result(targets, event, operation);
	else if (description)
		target_add_call(targets, description->target, event);
	else if (operation == USE && event_value(event, FIELD_PATH))
		target_add_call(targets, target_of_path(targets, event, ""), event);
}

/* To the handlers, a call that is still blocked has an end without a result when its thread ends.
 */
static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	struct targets *targets = state;
	struct span_state *span = innermost_span(thread);
	struct event_class class = *span->class;
	const struct event end = { &(struct ctf_item){ .fields = span->fields },
				   &class,
				   span->label,
				   .thread = thread,
				   .process = thread->process,
				   .time = thread_end_time(thread),
				   .span = span,
				   .is_counted = true };

	class.role = SPAN_END;
	class.stack_field = -1;
	if (is_last && span_counts_as_call(span) && end.time >= targets->analysis->begin)
		handle_unfinished(targets, &end, classify(&class));
	leave_span(span, thread->process);
}

static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	(void)state;
	if (!ctf_trace_is_from_outside(item->trace))
		((struct descriptors *)thread->process->slots[PROCESS_DESCRIPTORS])->gaps++;
}

static void start_process(void *state, struct process *process)
{
	(void)state;
	descriptors_inherit(process);
}

/* A child may first record after its parent has gone, so the latest tables are kept. */
static void end_process(void *state, struct process *process)
{
	struct targets *targets = state;
	struct descriptors **oldest = &targets->ended[targets->ended_count % ENDED_TABLES];

	if (process->has_execed)
		return;
	if (*oldest)
		fd_table_free(&(*oldest)->open);
	*oldest = process->slots[PROCESS_DESCRIPTORS];
	targets->ended_count++;
}

static void free_targets(void *state)
{
	struct targets *targets = state;

	targets->on_reply = NULL;
	replies_finish(targets);
	FOR_EACH_VALUE(struct process, process, &targets->analysis->processes)
		descriptors_free(process->slots[PROCESS_DESCRIPTORS]);
	map_free(&targets->timeouts.sockets);
	dictionary_free(&targets->all);
	dictionary_free(&targets->failures);
	free(targets->scratch.data);
}

const struct analyzer target_analyzer = {
	.size = sizeof(struct targets),
	.classify = classify,
	.event = on_event,
	.unfinished = on_unfinished,
	.loss = on_loss,
	.process_start = start_process,
	.process_end = end_process,
	.free = free_targets,
};
