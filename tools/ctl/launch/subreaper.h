/*
 * A process that runs the program and adopts its orphans, and so ends when the last descendant has.
 * The command cannot do that itself: it also has the daemon, and any children its shell left it.
 */
#ifndef LTTCTF_CTL_LAUNCH_SUBREAPER_H
#define LTTCTF_CTL_LAUNCH_SUBREAPER_H

#include <signal.h>
#include <stdbool.h>

/* The program inherits this in place of our own signal settings. */
struct signal_state {
	sigset_t signal_mask;
	struct sigaction child_action;
};

struct subreaper_message {
	enum { SUBREAPER_READY, PROGRAM_FORKED, PROGRAM_NOT_STARTED, PROGRAM_ENDED } kind;
	int value; /* an errno value, or a wait status */
	pid_t pid;
};

struct subreaper {
	pid_t pid;
	int socket; /* gives messages, and then the end of file */
};

/*
 * Every signal must be blocked. It notes each end in `rundir`, and runs the program only after
 * subreaper_release(). Sets errno on failure.
 */
bool subreaper_start(struct subreaper *subreaper, const char *path, char **argv,
		     const struct signal_state *program_signals, const char *rundir);

/* Unless `observer` is 0, the program lets that process and its children read its memory. */
void subreaper_release(const struct subreaper *subreaper, pid_t observer);

/* Returns false once no descendant is left. */
bool subreaper_read(const struct subreaper *subreaper, struct subreaper_message *message);

/* Sends the program a signal that we got, unless it went to our whole process group. */
void subreaper_forward_signal(const struct subreaper *subreaper, int signal_number);

/* Any remaining descendants keep running. */
void subreaper_stop(struct subreaper *subreaper);

#endif
