#include "tools/ctl/live/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/message.h"
#include "tools/common/units.h"

#define POLL_MS 50
#define MAX_WARNINGS_SAID 100
#define SILENCE_NS (2 * LTTCTF_NS_PER_SECOND)
/* What happened before a stop has come by then. */
#define LAST_PAUSES_NS (3 * FRAME_PAUSE_INTERVAL_NS)
#define UNMATCHED_PREFIX "no event matched \""

static const int stop_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
static volatile sig_atomic_t was_signalled;
static volatile pid_t signalled_child;
static bool catches_signals;

static bool is_for_session_only(const struct pair *option)
{
	return pair_is(option, "session") || pair_is(option, "all");
}

static bool is_for_any_source(const struct pair *option)
{
	return pair_is(option, "buffer-size") || pair_is(option, "on-full") ||
	       pair_is(option, "stacks") || pair_is(option, "duration") ||
	       pair_is(option, "sample-bytes") || pair_is(option, "event") ||
	       pair_is(option, "filter");
}

static char *check_option(const struct pair *option, bool records, struct selection *trial)
{
	uint64_t ns = 0;

	if (records && is_for_session_only(option))
		return xformat("--%s is for a session, so leave it out with a program or -p",
			       option->name);
	if (!records && option_named(record_command.options, option->name) &&
	    !is_for_any_source(option))
		return xformat("--%s needs a program to run, or -p", option->name);
	if (pair_is(option, "duration") && (!parse_duration(option->value, &ns) || !ns))
		return xformat("--duration cannot be \"%s\"; give a time such as 10s or 5min",
			       option->value);
	if (pair_is(option, "event"))
		return pattern_list_add(&trial->patterns, option->value);
	return pair_is(option, "filter") ? filter_add(&trial->filter, option->value) : NULL;
}

static char *check_arguments(const struct arguments *arguments, bool records)
{
	const char *command = arguments->command->name;
	struct selection trial = { 0 };
	char *error = NULL;

	if (arguments->program && pairs_find(&arguments->options, "pid"))
		return xformat("%s takes -p or a program, not both", command);
	if (arguments->program && !*arguments->program)
		return xformat("%s needs a program after --, as in `lttctf %s -- ls -l`", command,
			       command);
	FOR_EACH_PAIR(option, &arguments->options)
		error = error ?: check_option(option, records, &trial);
	selection_free(&trial);
	return error;
}

static struct pairs make_request(const struct live_source *source,
				 const struct arguments *arguments, const char *patterns)
{
	const struct pairs *options = &arguments->options;
	struct pairs request = request_for("watch", pairs_find(options, "session"));
	struct pairs settings = { 0 };

	if (pairs_find(options, "all"))
		pairs_add(&request, "alone", "yes");
	pairs_adopt(&settings, "name", xformat("%s-%d", arguments->command->name, getpid()));
	if (source->session_buffer_size)
		pairs_add(&settings, "buffer-size", source->session_buffer_size);
	settings_add_setup(&settings, options);
	pairs_add(&settings, "enable", patterns ?: "*");
	if (pairs_find(options, "stacks"))
		pairs_add(&settings, "stacks", "yes");
	request_add_settings(&request, &settings);
	pairs_free(&settings);
	return request;
}

static int watch_session(struct live_source *source, const struct arguments *arguments)
{
	char *patterns = settings_join_patterns(&arguments->options, NULL, 0);
	const char *duration = pairs_find(&arguments->options, "duration");
	struct pairs reply = { 0 };
	bool is_granted =
		connection_ask(&source->daemon, make_request(source, arguments, patterns), &reply);
	const char *session = pairs_find(&reply, "session");

	if (is_granted && session)
		source->subject = xformat("what %s records%s", session,
					  strcmp(pairs_find(&reply, "phase"), "running") ?
						  ", once it is started" :
						  "");
	else
		source->subject = xstrdup(patterns ?: "everything");
	if (is_granted) {
		say("watching %s; Ctrl-C ends it", source->subject);
		source->feed.fd = source->daemon.socket;
		source->heard_ns = lttctf_monotonic_ns();
		fcntl(source->feed.fd, F_SETFL, O_NONBLOCK);
	}
	if (duration && parse_duration(duration, &source->stop_ns))
		source->stop_ns += lttctf_monotonic_ns();
	pairs_free(&reply);
	free(patterns);
	return is_granted ? 0 : EXIT_FAILURE;
}

/* The user did not type the patterns, and so cannot have misspelled them. */
static bool is_not_about_patterns(const char *line)
{
	return strncmp(line, UNMATCHED_PREFIX, strlen(UNMATCHED_PREFIX)) != 0;
}

static struct pairs options_for_record(const struct live_source *source, const struct pairs *given)
{
	struct pairs options = { 0 };

	pairs_adopt(&options, "viewer", xformat("/proc/%d/fd/%d", getpid(), source->pipe_end));
	pairs_add(&options, "on-full", "discard");
	FOR_EACH_PAIR(option, &source->defaults) {
		if (!pairs_find(given, option->name))
			pairs_add(&options, option->name, option->value);
	}
	/* The feed filters, so that the events which a filter leaves out still tell what is open.
	 */
	FOR_EACH_PAIR(option, given) {
		if (option_named(record_command.options, option->name) &&
		    !pair_is(option, "filter"))
			pairs_add(&options, option->name, option->value);
	}
	return options;
}

static void redirect_program(const struct live_source *source)
{
	if (!source->has_terminal) {
		if (source->program_output)
			dup2(source->program_output, STDOUT_FILENO);
		return;
	}
	if (isatty(STDIN_FILENO))
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(source->program_output, STDOUT_FILENO);
	if (isatty(STDERR_FILENO))
		dup2(source->program_output, STDERR_FILENO);
}

static _Noreturn void become_record(const struct live_source *source, struct arguments arguments,
				    pid_t parent)
{
	close(source->feed.fd);
	close(source->pipe_end);
	if (source->private_fd)
		close(source->private_fd);
	/* Nothing else would ever end the recording of a running process. A program runs on. */
	if (!arguments.count && (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != parent))
		_exit(EXIT_OWN_FAILURE);
	redirect_program(source);
	exit(record_run(&arguments, &(struct record_result){ 0 }));
}

static int start_recorder(struct live_source *source, const struct arguments *given)
{
	struct arguments arguments = { &record_command, .operands = given->program };
	sighandler_t child_handler = signal(SIGCHLD, SIG_DFL);
	pid_t parent = getpid();
	int ends[2];

	while (arguments.operands && arguments.operands[arguments.count])
		arguments.count++;
	source->subject = given->program ? xstrdup(*given->program) :
					   xformat("pid %s", pairs_find(&given->options, "pid"));
	source->recorder = pipe2(ends, O_CLOEXEC | O_NONBLOCK);
	if (!source->recorder) {
		source->feed.fd = ends[0];
		source->pipe_end = ends[1];
		arguments.options = options_for_record(source, &given->options);
		source->recorder = fork();
	}
	if (!source->recorder) {
		signal(SIGCHLD, child_handler);
		if (!pairs_find(&given->options, "event"))
			say_filter = is_not_about_patterns;
		become_record(source, arguments, parent);
	}
	pairs_free(&arguments.options);
	if (source->recorder > 0)
		return 0;
	source->recorder = 0;
	return fail_with(EXIT_OWN_FAILURE,
			 xformat("cannot start a process: %s; check ulimit -u and ulimit -n",
				 strerror(errno)));
}

int live_source_start(struct live_source *source, const struct arguments *arguments)
{
	bool records = arguments->program || pairs_find(&arguments->options, "pid");

	source->daemon = CONNECTION(DAEMON_ALWAYS);
	source->feed.fd = -1;
	source->status = fail_with(EXIT_USAGE, check_arguments(arguments, records));
	if (!source->status && frame_prepare())
		source->status = fail_with(EXIT_FAILURE, xstrdup(frame_prepare()));
	if (source->status)
		return source->status;
	FOR_EACH_PAIR(option, &arguments->options) {
		if (pair_is(option, "filter") || (pair_is(option, "event") && !records))
			pairs_add(&source->feed.choices, option->name, option->value);
	}
	return source->status = (records ? start_recorder : watch_session)(source, arguments);
}

/* It acts at once, since the command may be waiting for its output. */
static void on_signal(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;

	(void)context;
	was_signalled = true;
	/* A signal from the terminal has reached the child already. */
	if (signalled_child && info->si_code != SI_KERNEL)
		kill(signalled_child, number);
	errno = saved_errno;
}

void live_source_catch_signals(struct live_source *source)
{
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESETHAND | SA_RESTART };
	struct sigaction old;

	catches_signals = true;
	signalled_child = source->recorder;
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		if (sigaction(stop_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(stop_signals[i], &action, NULL);
	}
}

static void begin_stop(struct live_source *source)
{
	source->is_stopping = true;
	source->stop_ns = source->pipe_end ? 0 : lttctf_monotonic_ns() + LAST_PAUSES_NS;
}

void live_source_stop(struct live_source *source)
{
	if (source->is_stopping)
		return;
	if (source->recorder)
		kill(source->recorder, SIGTERM);
	begin_stop(source);
}

static void reap_recorder(struct live_source *source, int flags)
{
	int status;

	if (!source->recorder || TEMP_FAILURE_RETRY(waitpid(source->recorder, &status, flags)) <= 0)
		return;
	signalled_child = source->recorder = 0;
	source->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_OWN_FAILURE;
}

/* Returns false if nothing more can come. */
static bool await_input(struct live_source *source, int fd)
{
	struct pollfd sources[] = { { source->feed.fd, .events = POLLIN },
				    { fd, .events = POLLIN } };

	if (source->feed.is_closed)
		return false;
	reap_recorder(source, WNOHANG);
	if (source->pipe_end && !source->recorder)
		return poll(sources, 1, 0) > 0;
	if (poll(sources, ARRAY_SIZE(sources), POLL_MS) != 0 || catches_signals ||
	    lttctf_monotonic_ns() - source->heard_ns < SILENCE_NS)
		return true;
	return connection_await_input(&source->daemon);
}

static void explain_early_end(struct live_source *source)
{
	if (!source->daemon.gave_up_waiting)
		say("the daemon has ended, or gave up waiting for this command to read, so the last "
		    "events are missing; run it again");
	source->status = source->status ?: source->pipe_end ? EXIT_OWN_FAILURE : EXIT_FAILURE;
}

bool live_source_wait(struct live_source *source, int fd)
{
	struct feed *feed = &source->feed;
	uint64_t serial = feed->next_serial;

	if (was_signalled && !source->is_stopping)
		begin_stop(source);
	source->has_paused = feed_advance(feed);
	if (feed->next_serial != serial)
		source->heard_ns = lttctf_monotonic_ns();
	if (feed->has_ended || (source->stop_ns && lttctf_monotonic_ns() >= source->stop_ns))
		return false;
	if (source->has_paused || await_input(source, fd))
		return true;
	/* A recorder that has failed has said why. */
	if (!source->pipe_end || (source->heard_ns && source->status < EXIT_OWN_FAILURE))
		explain_early_end(source);
	feed_flush(feed);
	return false;
}

bool live_source_linger(struct live_source *source, int fd)
{
	struct pollfd input = { fd, .events = POLLIN };

	reap_recorder(source, WNOHANG);
	poll(&input, 1, POLL_MS);
	return !was_signalled && !(input.revents & POLLHUP);
}

void live_source_warn(struct live_source *source, struct pairs *warnings)
{
	struct dictionary *said = &source->warnings_said;

	FOR_EACH_PAIR(warning, warnings) {
		size_t count = said->count;

		if (count < MAX_WARNINGS_SAID)
			dictionary_intern(said, warning->value, strlen(warning->value));
		if (said->count > count)
			say("%s", warning->value);
	}
	pairs_free(warnings);
}

int live_source_finish(struct live_source *source)
{
	if (source->pipe_end) {
		if (!source->feed.has_ended)
			live_source_stop(source);
		close(source->feed.fd);
		close(source->pipe_end);
		reap_recorder(source, 0);
	}
	connection_close(&source->daemon, false);
	feed_free(&source->feed);
	pairs_free(&source->defaults);
	dictionary_free(&source->warnings_said);
	free(source->subject);
	return source->status;
}
