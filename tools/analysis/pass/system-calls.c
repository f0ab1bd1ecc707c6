#include "tools/analysis/pass/system-calls.h"

#include "liblttctf/shared/syscalls/table.h"
#include "tools/common/pattern.h"

/* Functions and other spans may lie between a libc call and its system call. */
#define MAX_SPANS_BETWEEN 16

/* These work with files and sockets, and their own events do not say which. */
#define LOOKUPS "getaddrinfo getnameinfo gethostbyname gethostbyname_r gethostbyaddr_r"

/* These are stamped before the system call that they make. */
#define STAMPED_FIRST "fork forkpty shutdown munmap closefrom"

const char *system_call_libc_name(const char *name)
{
	static const char *const names[][2] = {
		{ "pread64", "pread" },
		{ "pwrite64", "pwrite" },
		{ "eventfd2", "eventfd" },
		{ "signalfd4", "signalfd" },
		{ "openat2", "openat" },
		{ "newfstatat", "fstatat" },
		{ "faccessat2", "faccessat" },
		{ "fchmodat2", "fchmodat" },
		{ "getdents", "readdir" },
		{ "getdents64", "readdir" },
		{ "fadvise64", "posix_fadvise" },
		{ "pselect6", "pselect" },
		{ "rt_sigsuspend", "sigsuspend" },
		{ "rt_sigtimedwait", "sigtimedwait" },
		{ "exit", "pthread_exit" },
		{ "exit_group", "_exit" },
		{ "execveat", "execve" },
		{ "clone3", "clone" },
		{ "fork", "clone" },
		{ "vfork", "clone" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcmp(name, names[i][0]) == 0)
			return names[i][1];
	}
	return name;
}

static const char *family_of(struct analysis *analysis, const struct event_class *class)
{
	static const char *const families[] = {
		"pipe pipe2",
		"clone fork forkpty",
		"fcntl fdopen fdopendir",
		"ioctl openpty",
		"dup2 dup3",
		"epoll_create epoll_create1",
		"close_range closefrom",
		"inotify_init inotify_init1",
		"setresuid seteuid",
		"setresgid setegid",
	};

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		if (event_class_is_one_of(class, families[i]))
			return families[i];
	}
	return analysis_intern(analysis, class->label->libc_name);
}

void system_calls_classify(struct analysis *analysis, struct event_class *class)
{
	bool is_system_call = class->label->is_system_call;
	const char *name = class->label->call;
	const struct lttctf_syscall *row =
		is_system_call ? lttctf_syscall_find(name, strlen(name)) : NULL;

	analysis->has_system_calls |= is_system_call;
	if (row && (row->family == LTTCTF_GROUP_FILES || row->family == LTTCTF_GROUP_NET))
		class->group = pattern_group_name(row->family);
	class->family = family_of(analysis, class);
	class->is_stamped_first = !is_system_call && event_class_is_one_of(class, STAMPED_FIRST);
	class->is_io = strcmp(class->group, "@files") == 0 || strcmp(class->group, "@net") == 0 ?
			       !event_class_is_one_of(class, LOOKUPS) :
			       event_class_is_one_of(class, "popen pclose");
}

struct span_state *span_outer_call(struct span_state *span)
{
	const struct span_state *first = span->thread->open.spans;

	for (int i = 0; span > first && i <= MAX_SPANS_BETWEEN; i++) {
		if ((--span)->label->call)
			return span;
	}
	return NULL;
}

/* A call that was left by longjmp() stays open, so its descriptor is compared too. */
static bool stands_for(const struct span_state *outer, const struct event *inner)
{
	const int8_t *fields = outer ? outer->class->fields : NULL;
	enum field fd = inner->class->fields[FIELD_FD] >= 0 ? FIELD_FD : FIELD_DIRECTORY_FD;

	if (!outer || outer->label->is_system_call || (inner->class->is_io && !outer->class->is_io))
		return false;
	if (!inner->class->is_io || !inner->span || fields[FIELD_FD] < 0 || fields[FIELD_PATH] >= 0)
		return true;
	return (int32_t)outer->fields.items[fields[FIELD_FD]].bits ==
	       (int32_t)event_number(inner, fd);
}

/* An end that lacks its beginning, as after a filter on `ret`, is known by its result too. */
static bool repeats_last(const struct event *event)
{
	const struct last_call *last = &event->thread->last_call;

	if (!last->class || last->class->label->is_system_call == event->label->is_system_call ||
	    (event->is_counted && !last->is_counted))
		return false;
	return last->class->family == event->class->family ||
	       (event->class->role == SPAN_END && last->class->label->is_system_call &&
		last->class->is_io == event->class->is_io &&
		last->error == event_number(event, FIELD_ERRNO));
}

static void find_for_libc(struct event *event)
{
	struct last_call *last = &event->thread->last_call;

	event->is_repeat = !event->span && repeats_last(event);
	if (event->is_repeat || (event->span && event->class->is_io))
		last->class = NULL;
	else if (event->class->is_stamped_first)
		*last = (struct last_call){ event->class, .is_counted = event->is_counted };
}

static struct span_state *innermost_call(struct thread *thread)
{
	struct span_state *span = thread->open.depth ? innermost_span(thread) : NULL;

	return !span || span->label->call ? span : span_outer_call(span);
}

void system_calls_find_repeat(struct event *event)
{
	struct last_call *last = &event->thread->last_call;
	struct span_state *span = event->span;
	struct span_state *outer;

	if (!event->label->is_system_call)
		return find_for_libc(event);
	outer = span ? span_outer_call(span) : innermost_call(event->thread);
	if (event_ends_span(event)) {
		event->is_repeat = span->is_repeat;
	} else if (!span && event->label == event->thread->late_repeat) {
		event->is_repeat = true;
	} else if (stands_for(outer, event)) {
		event->is_repeat = true;
		outer->has_counted_repeat |= event->is_counted && !outer->is_counted;
		if (span)
			span->is_repeat = span->is_part_of_outer = true;
	} else {
		event->is_repeat = repeats_last(event);
		if (span)
			span->is_repeat = event->is_repeat;
	}
	event->thread->late_repeat = NULL;
	if (event->is_repeat)
		last->class = NULL;
	else if (event->class->role == SPAN_END)
		*last = (struct last_call){ event->class, (int)event_number(event, FIELD_ERRNO),
					    event->is_counted };
}
