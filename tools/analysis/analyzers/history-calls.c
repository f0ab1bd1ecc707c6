/* Turns libc calls into activities, tells which are idle, and finds who ended each wait. */
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "tools/analysis/analyzers/history.h"
#include "tools/analysis/analyzers/rare-field.h"

/* A read that returns sooner found its data there. */
#define SHORTEST_WAIT_NS 100000
/* A thread that sleeps more often than this with no wait for work is taken for a timer. */
#define MAX_WORK_SLEEPS 3
#define MAX_GENERATIONS 16

enum {
	OTHER,
	EXEC,
	LOCK,
	POST,
	JOIN,
	WAIT,
	SHELL,
	SPAWN,
	POLL,
	EPOLL,
	SLEEP,
	AWAIT_SIGNAL,
	ACCEPT,
	LISTEN,
	CONNECT,
	LOOK_UP,
	READ,
	WRITE,
	COPY,
	CLOSE,
	FILE_LOCK,
	CONTROL,
	USE,
};

/* A pipe, the port of a server, or the address of a semaphore. */
struct channel {
	struct history *writer; /* the latest */
	int64_t time;
	int64_t other_time; /* of the latest write by any other thread */
};

int history_classify_call(const struct event_class *class)
{
	static const struct operation_row rows[] = {
		{ "execve", EXEC },
		{ "pthread_join pthread_timedjoin_np pthread_clockjoin_np thrd_join", JOIN },
		{ "wait waitpid wait3 wait4 waitid", WAIT },
		{ "system pclose", SHELL },
		{ "vfork posix_spawn popen", SPAWN },
		{ "poll ppoll select pselect", POLL },
		{ "epoll_wait epoll_pwait epoll_pwait2", EPOLL },
		{ "sleep usleep nanosleep clock_nanosleep thrd_sleep", SLEEP },
		{ "pause sigsuspend sigwait sigwaitinfo sigtimedwait", AWAIT_SIGNAL },
		{ "accept accept4", ACCEPT },
		{ "listen", LISTEN },
		{ "connect", CONNECT },
		{ "getaddrinfo gethostbyname gethostbyname_r getnameinfo gethostbyaddr_r",
		  LOOK_UP },
		{ "read readv eventfd_read recv recvfrom recvmsg recvmmsg", READ },
		{ "write writev eventfd_write send sendto sendmsg sendmmsg", WRITE },
		{ "sendfile splice", COPY },
		{ "close", CLOSE },
		{ "flock lockf", FILE_LOCK },
		{ "fcntl", CONTROL },
		{ 0 },
	};

	if (strcmp(class->group, "@locks") == 0)
		return event_class_is_one_of(class, "sem_post") ? POST : LOCK;
	return event_class_operation(class, rows) ?:
		       strcmp(class->group, "@files") == 0 || strcmp(class->group, "@net") == 0 ?
		       USE :
		       OTHER;
}

static bool is_socket(const struct description *description)
{
	return description && description->target->id.protocol;
}

/* A client on a Unix socket has no address, so it goes by the server's. */
static const char *name_of(const struct target *target)
{
	const struct target_name *id = &target->id;

	return id->local && (!id->name || strcmp(id->name, "(unnamed)") == 0) ? id->local :
										id->name;
}

/* Pipes have even keys, and ports odd ones. It is 0 for anything that may be on another host. */
static uint64_t port_key(const char *address, bool is_local)
{
	const char *port = address ? strrchr(address, ':') : NULL;

	if (!address)
		return 0;
	/* The two sides may spell a path differently. */
	if (!port || *address == '/' || *address == '@')
		return dictionary_hash(basename(address), strlen(basename(address))) | 1;
	if (!is_local && strncmp(address, "127.", strlen("127.")) != 0 &&
	    strncmp(address, "[::1]", strlen("[::1]")) != 0)
		return 0;
	return strtoul(port + 1, NULL, 10) * 2 + 1;
}

static uint64_t channel_key(const struct description *description, bool is_write)
{
	if (!is_socket(description))
		return description->pipe_number * 2;
	if (description->role != (is_write ? ROLE_SERVER : ROLE_CLIENT))
		return 0;
	return port_key(is_write ? description->target->id.local : description->target->id.name,
			is_write);
}

static void note_write(struct histories *histories, struct history *history, uint64_t key,
		       int64_t time)
{
	struct channel *channel;

	if (!key)
		return;
	if (!histories->channels.extra_words)
		histories->channels = MAP_OF(struct channel);
	channel = map_get(&histories->channels, key);
	*channel = (struct channel){ history, time,
				     channel->writer == history ? channel->other_time :
								  channel->time };
}

static struct history *only_writer(const struct histories *histories, uint64_t key, int64_t since)
{
	const struct channel *channel = key ? map_find(&histories->channels, key) : NULL;

	return channel && channel->time >= since && channel->other_time < since ? channel->writer :
										  NULL;
}

/* Such a wait is part of the work if the thread is in the middle of some. */
static void idle_unless_busy(const struct history *history, struct activity *activity)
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

static void describe_poll(struct history *history, const struct event *event, int operation,
			  struct activity *activity)
{
	const struct process_history *process = history->process;
	int64_t count = operation == POLL ? rare_number(event, "nfds", -1) : -1;

	if (!count)
		return describe_sleep(history, activity);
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
		idle_unless_busy(history, activity);
	} else if (description->kind == OPEN_PIPE || strcmp(name, "(eventfd)") == 0 ||
		   strcmp(name, "(timerfd)") == 0 || strcmp(name, "(signalfd)") == 0 ||
		   strcmp(name, "(inotify)") == 0 || strcmp(name, "/dev/tty") == 0 ||
		   strncmp(name, "/dev/pts/", strlen("/dev/pts/")) == 0) {
		activity->type = DOING_PIPE;
		activity->may_await_child = strcmp(name, "(pipe)") == 0;
		idle_unless_busy(history, activity);
	}
}

static void describe_use(struct histories *histories, struct history *history,
			 const struct event *event, int operation, struct activity *activity)
{
	const struct description *description = event->span->slots[SPAN_DESCRIPTION];
	const struct description *output = event->span->slots[SPAN_OTHER_DESCRIPTION];
	int64_t command = operation == CONTROL ? event_number(event, FIELD_COMMAND) : 0;
	const struct target *target = NULL;

	if (is_socket(output))
		description = output;
	if (description)
		target = description->target;
	else if (event_value(event, FIELD_PATH))
		target = target_of_path(histories->targets, event, "");
	activity->type = is_socket(description) ? DOING_NET : DOING_FILE;
	activity->target = target ? name_of(target) : NULL;
	history->process->has_sockets |= is_socket(description);
	if (operation == FILE_LOCK || command == F_SETLKW || command == F_OFD_SETLKW)
		activity->type = DOING_FILE_LOCK;
	if (!description)
		return;
	history->process->is_server |= description->role == ROLE_SERVER;
	if (operation == READ)
		describe_read(history, description, activity);
	if (operation == WRITE || operation == COPY)
		note_write(histories, history, channel_key(description, true), event->time);
	if ((operation == WRITE || operation == COPY || operation == CLOSE) &&
	    description->role == ROLE_SERVER)
		history->is_in_request = false;
	if (operation == WRITE && is_socket(description)) {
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

static struct activity describe(struct histories *histories, struct history *history,
				const struct event *event, int operation)
{
	static const enum activity_type types[USE + 1] = {
		[EXEC] = DOING_EXEC,   [JOIN] = DOING_JOIN,	      [SHELL] = DOING_CHILD,
		[SPAWN] = DOING_SPAWN, [ACCEPT] = DOING_CLIENT,	      [CONNECT] = DOING_NET,
		[LOOK_UP] = DOING_NET, [AWAIT_SIGNAL] = DOING_SIGNAL,
	};
	const struct description *socket = event->span->slots[SPAN_DESCRIPTION];
	struct activity activity = { types[operation] ?: DOING_CALL, .call = event->label->call,
				     .stack = event->span->stack };

	switch (operation) {
	case LOCK:
		activity.lock = event->span->slots[SPAN_LOCK];
		if (!activity.lock)
			break;
		activity.is_anonymous = activity.lock->is_anonymous;
		activity.type = activity.lock->is_signal ? DOING_CONDITION : DOING_LOCK;
		if (activity.lock->is_signal && strcmp(activity.lock->kind, "barrier") != 0)
			idle_unless_busy(history, &activity);
		break;
	case WAIT:
		describe_child_wait(histories, history, event, &activity);
		break;
	case POLL:
	case EPOLL:
		describe_poll(history, event, operation, &activity);
		break;
	case SLEEP:
		describe_sleep(history, &activity);
		break;
	case AWAIT_SIGNAL:
		activity.may_await_child = true;
		idle_unless_busy(history, &activity);
		break;
	case ACCEPT:
		activity.target = socket ? socket->target->id.local : NULL;
		activity.idleness = IDLE;
		activity.ends_stall = true;
		history->process->is_server = history->process->has_sockets = true;
		break;
	case CONNECT:
	case LOOK_UP:
		activity.target = kept_text(histories, event_text(event, FIELD_PATH) ?:
							       event_text(event, FIELD_ADDRESS));
		history->expects_reply = history->process->has_sockets = true;
		break;
	default:
		if (operation >= READ)
			describe_use(histories, history, event, operation, &activity);
	}
	return activity;
}

static struct segment *open_call(struct history *history)
{
	struct segment *last = track_last(&history->tracks[TRACK_CALLS]);

	return last && last->end == INT64_MAX ? last : NULL;
}

void history_close_call(struct history *history, int64_t time)
{
	struct segment *call = open_call(history);

	if (call && time > call->begin)
		call->end = time;
	else if (call)
		history->tracks[TRACK_CALLS].count--;
}

static void open_segment(struct histories *histories, struct history *history,
			 const struct activity *activity, int64_t time)
{
	history_close_call(history, time);
	track_add(histories, &history->tracks[TRACK_CALLS],
		  (struct segment){ time, INT64_MAX, .activity = activity });
}

/* A call may be inside another, as write() is in fclose(), and as a signal handler's are. */
static void resume_outer_call(struct histories *histories, struct history *history, int64_t time)
{
	const struct span_state *first = history->thread->open.spans;
	const struct span_state *outer = innermost_span(history->thread);

	while (outer > first && outer[-1].head.is_outside)
		outer--;
	if (outer > first && outer[-1].slots[SPAN_ACTIVITY])
		open_segment(histories, history, outer[-1].slots[SPAN_ACTIVITY], time);
}

static struct history *joined_thread(const struct history *history, const struct event *event)
{
	struct history **joined =
		map_find(&history->process->handles, event_number(event, FIELD_THREAD));

	return joined ? *joined : NULL;
}

/* The processes of one family may share a semaphore, which then has one address in them all. */
static struct history *poster(const struct histories *histories, const struct history *waiter,
			      const struct lock *semaphore, int64_t since)
{
	const struct channel *channel = map_find(&histories->channels, ~semaphore->address);
	const struct process_history *own = waiter->process;
	const struct process_history *other = channel ? channel->writer->process : NULL;

	if (!other || channel->time < since)
		return NULL;
	return other == own || other->parent == own || own->parent == other ||
			       (own->parent && own->parent == other->parent) ?
		       channel->writer :
		       NULL;
}

/* After the signal, a wait for a condition is one for its mutex. */
static void end_lock_call(struct histories *histories, struct history *history,
			  const struct event *event, struct segment *call)
{
	const struct lock_user *user = event->thread->slots[THREAD_LOCKS];
	struct activity activity = *call->activity;
	const struct lock *lock = activity.lock;

	if (event_value(event, FIELD_WAITED) && !event_number(event, FIELD_WAITED)) {
		histories->added -= histories->added > 0;
		return history_close_call(history, INT64_MIN);
	}
	history->has_waited_for_lock |= activity.type == DOING_LOCK;
	if (activity.type != DOING_CONDITION)
		return;
	if (event_number(event, FIELD_ERRNO) == ETIMEDOUT) {
		activity.type = DOING_TIMEOUT;
		call->activity = activity_of(histories, activity);
	} else if (lock->signaller && lock->signal_time >= call->begin) {
		call->other = history_of(histories, lock->signaller);
	} else {
		call->other = poster(histories, history, lock, call->begin);
	}
	if (!user || !user->regained || strcmp(lock->kind, "condition") != 0)
		return;
	history->has_waited_for_lock = true;
	open_segment(
		histories, history,
		activity_of(histories,
			    (struct activity){ DOING_LOCK, .call = activity.call,
					       .is_anonymous = user->regained->is_anonymous,
					       .lock = user->regained, .stack = activity.stack }),
		MAX(call->begin, user->regaining_since));
}

/* A client that takes in a long reply waits for its peer, though it has sent no new request. */
static void add_reply_wait(struct histories *histories, struct history *history,
			   struct segment wait)
{
	struct track *track = &history->tracks[TRACK_REPLIES];
	struct segment *last = track_last(track);

	if (last && (wait.end < last->end || (wait.end == last->end && wait.begin >= last->begin)))
		return;
	while ((last = track_last(track)) && last->begin >= wait.begin)
		track->count--;
	if (last && last->end > wait.begin)
		last->end = wait.begin;
	track_add(histories, track, wait);
}

/* Whichever descendant wrote to the pipe, the reader waited for the child that began the job. */
static struct history *job_of(const struct history *reader, struct history *writer)
{
	struct process_history *job = writer ? writer->process : NULL;

	for (int i = 0; job && job->parent != reader->process; i++)
		job = i < MAX_GENERATIONS ? job->parent : NULL;
	return job && job->main.thread ? &job->main : writer;
}

static void end_read(struct histories *histories, struct history *history,
		     const struct event *event, struct segment *call)
{
	const struct description *description =
		descriptors_find(descriptors_of(event), event_number(event, FIELD_FD));
	bool has_data = event_number(event, FIELD_RESULT) > 0;
	struct activity activity = *call->activity;

	if (!description)
		return;
	if (event->time - call->begin >= SHORTEST_WAIT_NS) {
		call->other = only_writer(histories, channel_key(description, false), call->begin);
		if (activity.may_await_child)
			call->other = job_of(history, call->other);
	} else if (activity.idleness) {
		activity.type = is_socket(description) ? DOING_NET : DOING_FILE;
		activity.target = name_of(description->target);
		activity.may_await_child = false;
		activity.ends_stall = activity.idleness == IDLE;
		activity.idleness = NOT_IDLE;
		call->activity = activity_of(histories, activity);
	}
	if (!has_data || !is_socket(description))
		return;
	histories->requests += description->role == ROLE_SERVER;
	history->is_in_request |= description->role == ROLE_SERVER;
	if (description->role == ROLE_CLIENT && !history->process->is_server &&
	    history->poll_end > history->transfer_time && history->transfer_time)
		add_reply_wait(histories, history,
			       (struct segment){
				       history->transfer_time, event->time,
				       .activity = activity_of(
					       histories,
					       (struct activity){
						       DOING_REPLY,
						       .target = description->target->id.name }) });
	history->expects_reply = false;
	history->transfer_time = event->time;
}

/* A poll that returns at once shows only that nothing had come by the end of the one before. */
static void end_poll(struct histories *histories, struct history *history,
		     const struct event *event)
{
	int64_t begin = event->span->begin;

	history->quiet_until =
		!history->poll_end || event->time - begin > begin - history->poll_end ?
			event->time :
			history->poll_end;
	history->poll_end = event->time;
	histories->requests += event_number(event, FIELD_RESULT) > 0;
}

static struct history *reaped_child(struct histories *histories, const struct event *event)
{
	int64_t pid = rare_number(event, "si_pid", event_number(event, FIELD_RESULT));
	struct history *child = history_of_pid(histories, event->process, pid);

	/* The daemon may have noticed the end only later. */
	if (child && child->end != INT64_MAX)
		child->end = MIN(child->end, event->time);
	return child;
}

static void end_call(struct histories *histories, struct history *history,
		     const struct event *event, int operation, struct segment *call)
{
	if (operation == LOCK && call->activity->lock) {
		end_lock_call(histories, history, event, call);
	} else if (operation == READ) {
		end_read(histories, history, event, call);
	} else if (operation == POLL || operation == EPOLL) {
		end_poll(histories, history, event);
	} else if (operation == WAIT) {
		call->other = reaped_child(histories, event);
	} else if (operation == JOIN) {
		call->other = joined_thread(history, event);
		history->has_joined = true;
		if (call->other && !event_number(event, FIELD_RESULT))
			call->other->end = MIN(call->other->end, event->time);
	}
	call = open_call(history);
	if (call && call->activity->ends_stall) {
		history->has_waited_for_work = true;
		history->sleeps = 0;
	}
}

/* A chunk or a snapshot may start inside a call. Its end says little of what it waited for. */
static void add_first_call(struct histories *histories, struct history *history,
			   const struct event *event, int operation)
{
	struct activity activity = { DOING_CALL, .call = event->label->call };

	if (history->tracks[TRACK_CALLS].count || history->summarized_until != INT64_MIN)
		return;
	if (operation == POLL || operation == EPOLL || operation == ACCEPT)
		activity =
			(struct activity){ DOING_EVENTS, IDLE, true, true, .call = activity.call };
	else if (operation == SLEEP || operation == AWAIT_SIGNAL ||
		 (operation == LOCK && !event_value(event, FIELD_WAITED)))
		activity.idleness = MAY_BE_IDLE;
	if (history != &history->process->main)
		history->begin = MIN(history->begin, event->process->first_time);
	track_add(histories, &history->tracks[TRACK_CALLS],
		  (struct segment){ history->begin, event->time,
				    .activity = activity_of(histories, activity) });
}

void history_handle_call(struct histories *histories, struct history *history,
			 const struct event *event, int operation)
{
	struct segment *call = open_call(history);
	const struct activity *activity;

	histories->has_calls = true;
	history->process->is_server |= operation == LISTEN;
	history->process->has_sockets |= operation == LISTEN;
	if (operation == POST)
		note_write(histories, history, ~event_number(event, FIELD_LOCK), event->time);
	if (!event->span && event->class->role == SPAN_END)
		add_first_call(histories, history, event, operation);
	if (!event->span || history->thread != event->thread)
		return;
	if (event->class->role == SPAN_BEGIN) {
		activity = activity_of(histories, describe(histories, history, event, operation));
		history->is_in_request &= activity->idleness != IDLE;
		event->span->slots[SPAN_ACTIVITY] = (void *)activity;
		return open_segment(histories, history, activity, event->time);
	}
	if (call)
		end_call(histories, history, event, operation, call);
	history_close_call(history, event->time);
	resume_outer_call(histories, history, event->time);
}

void history_abandon_call(struct histories *histories, struct history *history, bool is_last)
{
	struct thread *thread = history->thread;
	struct span_state *span = innermost_span(thread);
	const struct event begin = { &(struct ctf_item){ .fields = span->fields },
				     .class = span->class };
	struct segment *call = open_call(history);

	if (!call || call->activity != span->slots[SPAN_ACTIVITY] ||
	    (is_last && span_is_exec(span)))
		return;
	if (call->activity->type == DOING_JOIN)
		call->other = joined_thread(history, &begin);
	else if (call->activity->type == DOING_CHILD)
		call->other =
			history_of_pid(histories, thread->process, event_number(&begin, FIELD_PID));
	history_close_call(history, is_last ? thread_end_time(thread) : thread->last_time);
}

void history_handle_reply(void *state, const struct reply *reply)
{
	struct histories *histories = state;
	struct history *client = history_of(histories, reply->thread);
	struct activity activity = { DOING_REPLY, .target = reply->peer->id.name,
				     .stack = reply->stack };
	struct answered_request request = {
		client,
		activity_of(histories, activity),
		only_writer(histories, port_key(activity.target, false), reply->since),
		reply->since,
		MAX(reply->since, MIN(client->quiet_until, reply->end)),
		reply->end,
		reply,
	};

	add_reply_wait(
		histories, client,
		(struct segment){ request.begin, request.end, request.activity, request.server });
	if (histories->on_reply)
		histories->on_reply(histories->context, &request);
}
