/*
 * What a program and lttctf write while `top` has the terminal. It is kept in memory, so writing
 * never waits, and only its end is kept.
 */
#ifndef LTTCTF_CTL_LIVE_HELD_OUTPUT_H
#define LTTCTF_CTL_LIVE_HELD_OUTPUT_H

/* Returns a descriptor to write to, or -1. */
int held_output_open(void);

/* Frees what is old. Returns the last line, made printable, for the caller to free. */
char *held_output_last_line(int fd);

/* Writes what is left to standard output, and closes it. */
void held_output_release(int fd);

#endif
