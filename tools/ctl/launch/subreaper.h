/*
 * A process that runs the program and adopts its orphans, and so ends when the last descendant has.
 * The command cannot do that itself: it also has the daemon, and any children its shell left it.
 */
#ifndef LTTCTF_CTL_LAUNCH_SUBREAPER_H
#define LTTCTF_CTL_LAUNCH_SUBREAPER_H

#include <signal.h>
#include <stdbool.h>

/* What the program is to inherit in place of our own settings. */
struct inheritance {
	sigset_t signal_mask;
	struct sigaction child_action;
};

struct reaper_news {
	enum { PROGRAM_NOT_STARTED, PROGRAM_ENDED } kind;
	int value; /* an errno value, or a wait status */
	pid_t pid;
};

struct reaper {
	pid_t pid;
	int socket; /* gives news, and then the end of file */
};

/* Every signal must be blocked. Sets errno on failure. */
bool reaper_start(struct reaper *reaper, const char *path, char **argv,
		  const struct inheritance *inheritance);

/* Returns false once no descendant is left. */
bool reaper_read(const struct reaper *reaper, struct reaper_news *news);

/* Sends the program a signal that we got, unless it went to our whole process group. */
void reaper_pass_on(const struct reaper *reaper, int signal_number);

/* Descendants that are left run on. */
void reaper_stop(struct reaper *reaper);

#endif
