/* Holds all the threads of a process still, and gives their registers. */
#ifndef LTTCTF_SCAN_THREADS_H
#define LTTCTF_SCAN_THREADS_H

#include "tools/attach/pause.h"
#include "tools/remote/registers.h"

/* Up to the end of AVX-512's registers, as XSAVE stores them. */
#define VECTOR_WORDS 336

struct held_thread {
	struct task task;
	struct remote_registers registers;
	bool was_computing; /* it was paused while it ran, so it may be halfway through anything */
	uint64_t vectors[VECTOR_WORDS]; /* its vector registers, if so */
	uint64_t stack_start; /* nothing below it on that stack is in use; 0 if that is unknown */
	bool is_partly_known; /* it sleeps where a pause could harm it, so /proc gave the registers
			       */
#ifdef __x86_64__
	struct pause pause;
#endif
};

/* Starts as { 0 }. */
struct held_threads {
	struct held_thread *items;
	size_t count;
	size_t capacity;
};

/* Adds a thread that waits of its own accord, and whose registers are on its stack. */
void threads_add_waiting(struct held_threads *threads, const struct tracee *tracee, int32_t own_tid,
			 uint64_t stack_start);

/* These two return NULL, or what is wrong, to follow "because". */
const char *threads_pause(struct held_threads *threads, const struct tracee *tracee,
			  uint64_t deadline_ns);
const char *threads_check_unmoved(const struct held_threads *threads);

/* Returns when the first thread has ended or sleeps, or else after a short time. */
void threads_await_first(const struct held_threads *threads);

void threads_release(struct held_threads *threads);

#endif
