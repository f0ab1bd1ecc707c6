/* Names for generated code, from the /tmp/perf-PID.map that runtimes write for perf. */
#ifndef LTTCTF_REMOTE_JIT_H
#define LTTCTF_REMOTE_JIT_H

#include <stdbool.h>
#include <stdint.h>

#define REMOTE_MAX_SYMBOL_NAME 255

/* The fields of lttctf:symbol. */
struct remote_symbol {
	uint64_t start;
	uint64_t size;
	const char *name;
};

struct remote_jit *remote_jit_new(int32_t pid);
void remote_jit_free(struct remote_jit *jit);

/* Notes that a frame is there. Returns a number for the symbol that is there now, or 0. */
uint64_t remote_jit_note(struct remote_jit *jit, uint64_t address);

/* See remote_next_symbol() and remote_repeat_symbols() in space.h. */
const struct remote_symbol *remote_jit_next(struct remote_jit *jit, bool is_last);
void remote_jit_repeat(struct remote_jit *jit);

#endif
