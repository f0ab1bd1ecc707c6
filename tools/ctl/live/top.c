/* lttctf top: live figures, on the whole screen or as JSON. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/io.h"
#include "tools/common/message.h"
#include "tools/common/quote.h"
#include "tools/common/units.h"
#include "tools/ctl/live/held-output.h"
#include "tools/ctl/live/monitor.h"
#include "tools/ctl/live/screen.h"
#include "tools/ctl/live/terminal.h"
#include "tools/live/writers.h"

#define DEFAULT_MAX_ROWS 10000
#define MIN_INTERVAL_NS (50 * LTTCTF_NS_PER_MS)
#define SILENCE_NS (2 * LTTCTF_NS_PER_SECOND)
/* The stacks of a row are found in the sets of traces, so some stay after their end. */
#define KEPT_SETS 4

struct top {
	struct monitor monitor;
	uint64_t interval_ns;
	const struct view *view;
};

static char *read_options(struct top *top, const struct pairs *options)
{
	const char *interval = pairs_find(options, "interval") ?: "1s";
	const char *view = pairs_find(options, "view");

	top->view = view ? view_named(view) : NULL;
	if (view && !top->view)
		return xformat("there is no view \"%s\"; `lttctf top --help` lists them", view);
	if (!parse_duration(interval, &top->interval_ns) || top->interval_ns < MIN_INTERVAL_NS)
		return xformat(
			"--interval cannot be \"%s\"; give a time of at least 50ms, such as 2s",
			interval);
	return NULL;
}

/* An update follows the interval's last pause, so that no event waits for longer than that. */
static bool update_is_due(const struct top *top)
{
	const struct live_source *source = &top->monitor.source;
	uint64_t waited_ns = lttctf_monotonic_ns() - top->monitor.figures.updated_ns;

	return source->heard_ns &&
	       waited_ns + (source->has_paused ? FRAME_PAUSE_INTERVAL_NS : 0) >= top->interval_ns;
}

static int write_json(struct top *top, bool is_last)
{
	struct buffer text = { 0 };
	int error;

	figures_update(&top->monitor.figures);
	figures_add_json(&text, &top->monitor.figures, is_last);
	error = -write_all(STDOUT_FILENO, text.data, text.size);
	free(text.data);
	return error;
}

static int run_json(struct top *top, const struct arguments *arguments)
{
	struct live_source *source = &top->monitor.source;
	int error = 0;
	int status;

	source->program_output = STDERR_FILENO;
	if (!monitor_start(&top->monitor, arguments, DEFAULT_MAX_ROWS)) {
		while (!error && live_source_wait(source, -1))
			error = update_is_due(top) ? write_json(top, false) : 0;
		if (!error && source->heard_ns)
			error = write_json(top, true);
	}
	status = monitor_finish(&top->monitor);
	return output_status(error) ?: status;
}

static struct held_output held_output;

static bool hold_message(const char *line)
{
	dprintf(held_output.writer, "lttctf: %s\n", line);
	return false;
}

static void draw(const struct top *top, struct screen *screen)
{
	const struct live_source *source = &top->monitor.source;
	char *message = held_output_last_line(&held_output);

	screen->message = message;
	screen->alarm = NULL;
	if (source->feed.has_ended)
		screen->alarm = "It has ended, and these are its last figures. Press q to quit.";
	else if (lttctf_monotonic_ns() - source->heard_ns > SILENCE_NS)
		screen->alarm = "The daemon has stopped sending events, so these figures are old.";
	screen_draw(screen);
	free(message);
}

/* Returns false if the user quits. */
static bool handle_keys(const struct top *top, struct screen *screen)
{
	for (int key; (key = terminal_key()) >= 0; draw(top, screen)) {
		if (!screen_press(screen, key))
			return false;
	}
	return true;
}

/* Returns false if the events have ended. The feed runs on while the screen is paused. */
static bool show_until_quit(struct top *top, struct screen *screen)
{
	struct live_source *source = &top->monitor.source;

	draw(top, screen);
	while (live_source_wait(source, STDIN_FILENO)) {
		if (source->is_stopping || !handle_keys(top, screen))
			return true;
		if (update_is_due(top) && !screen->is_paused) {
			figures_update(&top->monitor.figures);
			draw(top, screen);
		}
	}
	return false;
}

/* Otherwise a brief program would leave nothing to see. */
static void show_last_figures(struct top *top, struct screen *screen)
{
	figures_update(&top->monitor.figures);
	screen->shows_totals = true;
	screen->is_paused = false;
	draw(top, screen);
	while (live_source_linger(&top->monitor.source, STDIN_FILENO) && handle_keys(top, screen))
		continue;
}

/* Returns false if the events have ended. */
static bool show(struct top *top, bool lingers)
{
	struct live_source *source = &top->monitor.source;
	char *subject = quote_for_terminal(source->subject);
	struct screen screen = { &top->monitor.figures, subject, .view = top->view };
	bool goes_on;

	say_filter = hold_message;
	terminal_open();
	goes_on = show_until_quit(top, &screen);
	if (!goes_on && lingers && source->feed.has_ended && source->feed.sets &&
	    !source->is_stopping)
		show_last_figures(top, &screen);
	terminal_close();
	say_filter = NULL;
	screen_free(&screen);
	free(subject);
	return goes_on;
}

static int run_screen(struct top *top, const struct arguments *arguments)
{
	struct live_source *source = &top->monitor.source;
	bool has_quit = false;
	bool goes_on;
	int status;

	if (!held_output_open(&held_output))
		return fail_with(
			EXIT_FAILURE,
			xformat("cannot hold a program's output: %s; check ulimit -n and -u",
				strerror(errno)));
	source->program_output = held_output.writer;
	source->has_terminal = true;
	source->feed.kept_sets = KEPT_SETS;
	goes_on = !monitor_start(&top->monitor, arguments, DEFAULT_MAX_ROWS);
	/* What fails before the first frame leaves the terminal alone. */
	while (goes_on && !source->heard_ns)
		goes_on = live_source_wait(source, -1);
	if ((goes_on || (source->feed.has_ended && source->feed.sets)) &&
	    show(top, !pairs_find(&arguments->options, "duration"))) {
		has_quit = !source->is_stopping;
		live_source_stop(source);
		while (live_source_wait(source, -1))
			continue;
	}
	/* `record` repeats them itself. */
	if (!source->pipe_end)
		monitor_say_warnings(&top->monitor);
	status = monitor_finish(&top->monitor);
	held_output_release(&held_output);
	return has_quit && status == EXIT_SIGNAL_BASE + SIGTERM ? EXIT_SUCCESS : status;
}

static int top(const struct arguments *arguments)
{
	bool wants_json = pairs_find(&arguments->options, "json");
	struct top state = { 0 };

	if (fail_with(EXIT_USAGE, read_options(&state, &arguments->options)))
		return EXIT_USAGE;
	if (!wants_json && fail_with(EXIT_FAILURE, terminal_check()))
		return EXIT_FAILURE;
	if (!wants_json && !pairs_find(&arguments->options, "no-stacks"))
		pairs_add(&state.monitor.source.defaults, "stacks", "yes");
	return (wants_json ? run_json : run_screen)(&state, arguments);
}

/* clang-format off */
const struct command_spec top_command = {
	.name = "top",
	.summary = "show live rates, latencies and hot spots on the whole screen",
	.usage = "lttctf top [OPTION]... -- PROGRAM [ARG]...\n"
		 "lttctf top [OPTION]... -p PID[,PID]...\n"
		 "lttctf top [OPTION]...",
	.description =
		"Shows what PROGRAM, running processes or the programs of the current session are doing now.\n"
		"Nothing is stored, and a slow terminal holds up no program. These are its views:",
	.terms = TERMS(
		{ "spans", "the rate and the percentiles of each span" },
		{ "calls", "the same for calls of libc, of libraries and of the kernel" },
		{ "functions", "where processor time goes" },
		{ "files", "calls, bytes and time for each path" },
		{ "peers", "the same for each peer" },
		{ "locks", "waits and holds" },
		{ "heap", "what each allocation site holds, and how fast that grows" },
		{ "counters", "the level of each TRACEPOINT_COUNTER" }),
	.options = OPTIONS(
		OPTION("interval", 0, "TIME", "between two updates (default: 1s)"),
		OPTION("view", 0, "NAME", "the one to start with (default: the first that has rows)",
		       .choices = "spans calls functions files peers locks heap counters"),
		OPTION("json", 0, NULL,
		       "one object for each interval; PROGRAM's output goes to standard error"),
		OPTION("max-rows", 0, "N",
		       "the most rows of a view (default: 10000); the rest are (other)"),
		OPTION("no-stacks", 0, NULL,
		       "spare PROGRAM or -p the stacks, which the screen has by default"),
		MONITOR_OPTIONS),
	.notes =
		"Keys: Tab or a digit chooses the view, s sorts by the next column, r reverses, / filters,\n"
		"t shows totals, p pauses, Enter opens the row's stacks, and q quits, which also ends PROGRAM.",
	.example = "lttctf top --json -- ls",
	.program = PROGRAM_AFTER_DASHES,
	.run = CODE(top),
};
/* clang-format on */
