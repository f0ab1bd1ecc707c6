/* Says what a call that begins is for, and whether it is how a thread with no work waits. */
#include <fcntl.h>
#include <sys/wait.h>

#include "tools/analysis/analyzers/history-calls.h"
#include "tools/analysis/analyzers/rare-field.h"

/* A thread that sleeps more often than this with no wait for work is taken for a timer. */
#define MAX_WORK_SLEEPS 3

int history_classify_call(const struct event_class *class)
{
	static const struct operation_row rows[] = {
		{ "execve", CALL_EXEC },
		{ "pthread_join pthread_timedjoin_np pthread_clockjoin_np thrd_join", CALL_JOIN },
		{ "futex futex_wait futex_waitv", CALL_FUTEX },
		{ "io_uring_enter io_getevents io_pgetevents msgrcv mq_timedreceive semop semtimedop",
		  CALL_QUEUE },
		{ "wait waitpid wait3 wait4 waitid", CALL_WAIT },
		{ "system pclose", CALL_SHELL },
		{ "vfork posix_spawn popen clone", CALL_SPAWN },
		{ "poll ppoll select pselect", CALL_POLL },
		{ "epoll_wait epoll_pwait epoll_pwait2", CALL_EPOLL },
		{ "sleep usleep nanosleep clock_nanosleep thrd_sleep restart_syscall", CALL_SLEEP },
		{ "pause sigsuspend sigwait sigwaitinfo sigtimedwait", CALL_AWAIT_SIGNAL },
		{ "accept accept4", CALL_ACCEPT },
		{ "listen", CALL_LISTEN },
		{ "connect", CALL_CONNECT },
		{ "getaddrinfo gethostbyname gethostbyname_r getnameinfo gethostbyaddr_r",
		  CALL_LOOK_UP },
		{ "read readv eventfd_read recv recvfrom recvmsg recvmmsg", CALL_READ },
		{ "write writev dprintf eventfd_write send sendto sendmsg sendmmsg", CALL_WRITE },
		{ "sendfile splice", CALL_COPY },
		{ "close", CALL_CLOSE },
		{ "flock lockf", CALL_FILE_LOCK },
		{ "fcntl", CALL_CONTROL },
		{ 0 },
	};

	if (strcmp(class->group, "@locks") == 0)
		return event_class_is_one_of(class, "sem_post") ? CALL_POST : CALL_LOCK;
	return event_class_operation(class, rows) ?:
		       strcmp(class->group, "@files") == 0 || strcmp(class->group, "@net") == 0 ?
		       CALL_USE :
		       CALL_OTHER;
}

const char *call_target_name(const struct target *target)
{
	const struct target_name *id = &target->id;

	return id->local && (!id->name || strcmp(id->name, "(unnamed)") == 0) ? id->local :
										id->name;
}

void call_idle_unless_busy(const struct history *history, struct activity *activity)
{
	activity->ends_stall = !history->is_in_request && !history->own_spans;
	activity->idleness = activity->ends_stall ? MAY_BE_IDLE : NOT_IDLE;
}

static void describe_sleep(struct history *history, struct activity *activity)
{
	activity->type = DOING_SLEEP;
	if (!history->is_in_request && !history->own_spans &&
	    (!history->has_waited_for_work || ++history->sleeps > MAX_WORK_SLEEPS))
		activity->idleness = MAY_BE_IDLE;
}

/*
 * A thread that owes its client an answer, and asks another epoll set for just one event, is no
 * event loop. That is how PostgreSQL waits for a row.
 */
static bool waits_in_request(const struct history *history, const struct event *event)
{
	return history->is_in_request && history->last_set != history->client_set &&
	       rare_number(event, "maxevents", 0) == 1;
}

static void describe_poll(struct history *history, const struct event *event, int operation,
			  struct activity *activity)
{
	const struct process_history *process = history->process;
	int64_t count = operation == CALL_POLL ? rare_number(event, "nfds", -1) : -1;

	if (!count)
		return describe_sleep(history, activity);
	history->last_set = operation == CALL_EPOLL ? rare_number(event, "epfd", -1) + 1 : 0;
	if (operation == CALL_EPOLL && waits_in_request(history, event)) {
		activity->type = DOING_EVENTS;
		return;
	}
	activity->type = process->has_sockets ? DOING_NET_EVENTS : DOING_EVENTS;
	activity->may_await_child = true;
	/* A poll of one descriptor is how a blocking client keeps a timeout. */
	activity->ends_stall = count != 1 || !history->expects_reply;
	activity->idleness = activity->ends_stall ? IDLE : NOT_IDLE;
}

static void describe_read(struct history *history, const struct description *description,
			  struct activity *activity)
{
	const char *name = activity->target ?: "";

	if (is_socket(description) && description->role == ROLE_SERVER) {
		activity->type = DOING_CLIENT;
		activity->target = description->target->id.local;
		activity->idleness = IDLE;
		activity->ends_stall = true;
	} else if (is_socket(description) && description->requests.count) {
		activity->type = DOING_REPLY;
	} else if (is_socket(description)) {
		call_idle_unless_busy(history, activity);
	} else if (description->kind == OPEN_PIPE || strcmp(name, "(eventfd)") == 0 ||
		   strcmp(name, "(timerfd)") == 0 || strcmp(name, "(signalfd)") == 0 ||
		   strcmp(name, "(inotify)") == 0 || strcmp(name, "/dev/tty") == 0 ||
		   strncmp(name, "/dev/pts/", strlen("/dev/pts/")) == 0) {
		activity->type = DOING_PIPE;
		activity->may_await_child = strcmp(name, "(pipe)") == 0;
		call_idle_unless_busy(history, activity);
	}
}

static void describe_use(struct histories *histories, struct history *history,
			 const struct event *event, int operation, struct activity *activity)
{
	const struct description *description = event->span->slots[SPAN_DESCRIPTION];
	const struct description *output = event->span->slots[SPAN_OTHER_DESCRIPTION];
	int64_t command = operation == CALL_CONTROL ? event_number(event, FIELD_COMMAND) : 0;
	const struct target *target = NULL;

	if (is_socket(output))
		description = output;
	if (description)
		target = description->target;
	else if (event_value(event, FIELD_PATH))
		target = target_of_path(histories->targets, event, "");
	activity->type = is_socket(description) ? DOING_NET : DOING_FILE;
	activity->target = target ? call_target_name(target) : NULL;
	history->process->has_sockets |= is_socket(description);
	if (operation == CALL_FILE_LOCK || command == F_SETLKW || command == F_OFD_SETLKW)
		activity->type = DOING_FILE_LOCK;
	if (!description)
		return;
	history->process->is_server |= description->role == ROLE_SERVER;
	if (operation == CALL_READ)
		describe_read(history, description, activity);
	if (operation == CALL_WRITE || operation == CALL_COPY)
		channel_note_write(histories, history, channel_key(description, true), event->time);
	if ((operation == CALL_WRITE || operation == CALL_COPY || operation == CALL_CLOSE) &&
	    description->role == ROLE_SERVER)
		history->is_in_request = false;
	if (operation == CALL_WRITE && is_socket(description)) {
		history->expects_reply = description->role != ROLE_SERVER;
		history->transfer_time = event->time;
	}
}

/* A loop of sleeps and of waits that do not block is one wait for a child. */
static void describe_child_wait(struct histories *histories, struct history *history,
				const struct event *event, struct activity *activity)
{
	struct segment *before = track_last(&history->tracks[TRACK_CALLS]);
	struct activity sleep;

	activity->type = rare_number(event, "options", 0) & WNOHANG ? DOING_CALL : DOING_CHILD;
	if (activity->type == DOING_CHILD || !before || before->activity->type != DOING_SLEEP)
		return;
	sleep = *before->activity;
	sleep.may_await_child = true;
	before->activity = activity_of(histories, sleep);
}

static const char *kept_text(struct histories *histories, const char *text)
{
	return text ? analysis_intern(histories->analysis, text) : NULL;
}

struct activity call_describe(struct histories *histories, struct history *history,
			      const struct event *event, int operation)
{
	static const enum activity_type types[CALL_USE + 1] = {
		[CALL_EXEC] = DOING_EXEC,     [CALL_JOIN] = DOING_JOIN,
		[CALL_SHELL] = DOING_CHILD,   [CALL_SPAWN] = DOING_SPAWN,
		[CALL_ACCEPT] = DOING_CLIENT, [CALL_CONNECT] = DOING_NET,
		[CALL_LOOK_UP] = DOING_NET,   [CALL_AWAIT_SIGNAL] = DOING_SIGNAL,
	};
	const struct description *socket = event->span->slots[SPAN_DESCRIPTION];
	struct activity activity = { types[operation] ?: DOING_CALL, .call = event->label->call,
				     .stack = event->span->stack };

	switch (operation) {
	case CALL_LOCK:
		activity.lock = event->span->slots[SPAN_LOCK];
		if (!activity.lock)
			break;
		activity.is_anonymous = activity.lock->is_anonymous;
		activity.type = activity.lock->is_signal ? DOING_CONDITION : DOING_LOCK;
		if (activity.lock->is_signal && strcmp(activity.lock->kind, "barrier") != 0)
			call_idle_unless_busy(history, &activity);
		break;
	case CALL_FUTEX:
		futex_describe(histories, history, event, &activity);
		break;
	/* A ring that is only given requests is not waited for. */
	case CALL_QUEUE:
		if (!rare_number(event, "min_complete", 1))
			break;
		activity.type = history->process->has_sockets ? DOING_NET_EVENTS : DOING_EVENTS;
		call_idle_unless_busy(history, &activity);
		break;
	case CALL_WAIT:
		describe_child_wait(histories, history, event, &activity);
		break;
	case CALL_POLL:
	case CALL_EPOLL:
		describe_poll(history, event, operation, &activity);
		break;
	case CALL_SLEEP:
		describe_sleep(history, &activity);
		break;
	case CALL_AWAIT_SIGNAL:
		activity.may_await_child = true;
		call_idle_unless_busy(history, &activity);
		break;
	case CALL_ACCEPT:
		activity.target = socket ? socket->target->id.local : NULL;
		activity.idleness = IDLE;
		activity.ends_stall = true;
		history->process->is_server = history->process->has_sockets = true;
		break;
	case CALL_CONNECT:
	case CALL_LOOK_UP:
		activity.target = kept_text(histories, event_text(event, FIELD_PATH) ?:
							       event_text(event, FIELD_ADDRESS));
		history->expects_reply = history->process->has_sockets = true;
		break;
	default:
		if (operation >= CALL_READ)
			describe_use(histories, history, event, operation, &activity);
	}
	return activity;
}
