/*
 * What a program and lttctf write while `top` has the terminal. It is kept in memory, so writing
 * never waits, and only its end is kept.
 *
 * The program may outlive `top`. So a child process frees what is old, and once `top` has gone it
 * passes the rest on to the terminal, until the last writer has gone too.
 */
#ifndef LTTCTF_CTL_LIVE_HELD_OUTPUT_H
#define LTTCTF_CTL_LIVE_HELD_OUTPUT_H

#include <stdbool.h>
#include <sys/types.h>

struct held_output {
	int writer; /* it has a shared lock, which lasts as long as any copy of it */
	int reader; /* its position, which the child shares, is how much has been passed on */
	pid_t relay;
};

/* Returns false, and sets errno, if it fails. */
bool held_output_open(struct held_output *output);

/* Returns the last line, made printable, for the caller to free. */
char *held_output_last_line(const struct held_output *output);

/* Writes what has come so far to standard output, and closes it. */
void held_output_release(struct held_output *output);

#endif
