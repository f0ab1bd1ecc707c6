/*
 * What the test programs really emitted, kept in a shared file so that it outlasts SIGKILL.
 * emit_log.py reads it, and holds a trace against it.
 */
#ifndef TESTS_PROOF_EMIT_LOG_H
#define TESTS_PROOF_EMIT_LOG_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define MOST_SERIES 65536

/* The numbered events of one thread or handler, in one phase. Only the last can be unfinished. */
struct series {
	int32_t pid;
	int32_t host_pid; /* of the process whose buffer file it writes to */
	uint32_t phase;
	_Atomic uint32_t begun;
	_Atomic uint32_t completed;
};

struct emit_log {
	/* The test raises it around each change of whether events are to be recorded. */
	_Atomic uint32_t phase;
	_Atomic uint32_t is_closing;
	_Atomic uint32_t series_count;
	struct series series[MOST_SERIES];
};

extern struct emit_log *emit_log;

void emit_log_open(const char *path);

/* Called in a child that will write to its parent's buffer file. */
void emit_log_note_sharing_child(void);

/* Each starts a series if `*series` is NULL or of an earlier phase. */
void emit_number(struct series **series);
void emit_text(struct series **series, unsigned int length);

#define LONGEST_TEXT 4000

#endif
