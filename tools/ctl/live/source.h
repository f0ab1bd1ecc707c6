/*
 * Where `watch`, `top` and `metrics` get their events: from a program that they start, from running
 * processes, or from a session. Either way the events have buffers of their own, which drop new
 * events when they are full, so that a slow reader holds up no program and no other session.
 */
#ifndef LTTCTF_CTL_LIVE_SOURCE_H
#define LTTCTF_CTL_LIVE_SOURCE_H

#include "tools/ctl/cli/settings.h"
#include "tools/ctl/record/record.h"
#include "tools/ctl/target/setup.h"
#include "tools/live/feed.h"

/* clang-format off */
#define LIVE_OPTIONS \
	OPTION("filter", 0, "EXPR", \
	       "only events for which this holds, as in 'fd == 3 && $tid != 7'"), \
	OPTION("stacks", 0, NULL, "add a call stack to each event"), \
	OPTION("buffer-size", 0, "SIZE", "for each thread"), \
	OPTION("on-full", 0, "POLICY", \
	       "when a buffer is full: discard (default), or have the program wait", \
	       .choices = "discard wait"), \
	SAMPLE_BYTES_OPTION, DURATION_OPTION, HELP_OPTION, \
	OPTION_HEADING("With a session:"), \
	SESSION_OPTION, \
	OPTION("all", 0, NULL, "take the events whether or not a session records them"), \
	OPTION_HEADING("With PROGRAM or -p:"), \
	PID_OPTION, FREQUENCY_OPTION, \
	OPTION("no-follow", 0, NULL, "with -p, leave descendants out"), \
	DESPITE_SECCOMP_OPTION, \
	OPTION("call", 0, "PROTOTYPE", "also trace a library function"), \
	OPTION("function", 0, "GLOB", "also trace the functions that match")
/* clang-format on */

/* Starts as { 0 }, with any of the first five set, and with the feed's listener. */
struct live_source {
	/* For a program or -p, these options of `record` apply unless the user has given them. */
	struct pairs defaults;
	const char *session_buffer_size;
	int program_output; /* takes the place of its standard output, unless 0 */
	bool has_terminal; /* so that it takes the place of each that is a terminal instead */
	int private_fd; /* one that the program and its parents must not keep open, unless 0 */

	struct feed feed;
	char *subject; /* what is watched, in a few words */
	uint64_t heard_ns; /* when the daemon last sent anything; 0 until then */
	bool has_paused; /* in the last wait, the feed reached a pause */
	bool is_stopping;

	struct connection daemon;
	pid_t recorder; /* the child that runs `record`, or 0 */
	int pipe_end; /* which is never written, but keeps the pipe from ending */
	int status;
	uint64_t stop_ns;
	struct dictionary warnings_said;
};

/* Returns 0, or the exit status after a failure that it has explained. */
int live_source_start(struct live_source *source, const struct arguments *arguments);

/* From then on Ctrl-C and the like end the events and not the command, unless they come twice. */
void live_source_catch_signals(struct live_source *source);

/* Advances the feed, or waits briefly for that or for `fd`. Returns false after the last event. */
bool live_source_wait(struct live_source *source, int fd);

/* After the last event, waits briefly for `fd`. Returns false at a signal or a hang-up. */
bool live_source_linger(struct live_source *source, int fd);

/* Asks for the end. A program that was started gets SIGTERM. */
void live_source_stop(struct live_source *source);

/* Prints those that it has not printed before, and frees the list. */
void live_source_warn(struct live_source *source, struct pairs *warnings);

/* Frees the feed too. Returns the exit status, which is the program's if there was one. */
int live_source_finish(struct live_source *source);

#endif
