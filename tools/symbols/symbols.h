/*
 * Names for the addresses in traces. Modules, places and stacks are shared among processes, so
 * equal ones have one address. No binary is opened before one of its names is wanted.
 */
#ifndef LTTCTF_SYMBOLS_SYMBOLS_H
#define LTTCTF_SYMBOLS_SYMBOLS_H

#include "tools/common/buffer.h"
#include "tools/common/dictionary.h"
#include "tools/ctf/read/trace-set.h"

/* Starts as { 0 }, and must not move. */
struct symbols {
	const char **directories;
	size_t directory_count;
	struct dictionary modules;
	struct dictionary places;
	struct dictionary stacks;
	struct map images; /* by trace */
	struct arena arena;
};

/* An executable or a library, as the trace describes it. */
struct module {
	struct symbols *symbols;
	const char *path;
	const char *name; /* without the directory */
	const char *build_id; /* may be empty */
	uint64_t size;
	int64_t first_loaded;
	struct binary *binary;
	const char *problem; /* why it gave no names when they were wanted */
};

/* One function in a stack. What is unknown is NULL or 0. */
struct frame {
	const char *function;
	const char *file;
	unsigned int line;
	bool is_inlined;
	const struct place *place;
};

struct place {
	struct module *module; /* NULL outside them all */
	uint64_t address; /* as in the module's file */
	struct frame *frames;
	size_t frame_count;
};

/* Innermost first, without the frames by which libc starts a program or a thread. */
struct stack {
	struct place *const *places;
	size_t count;
	bool is_truncated;
};

/* A further place to look for binaries. Returns NULL, or a message for the caller to free. */
char *symbols_add_directory(struct symbols *symbols, const char *path);
void symbols_free(struct symbols *symbols);

/* Why some module gave no names, or NULL after the last such reason. `*at` starts as 0. */
const char *symbols_next_problem(const struct symbols *symbols, size_t *at);

struct place *symbols_place(struct symbols *symbols, struct module *module, uint64_t address);

/* At least one: the inlined functions, innermost first, and then the one that holds them. */
const struct frame *place_frames(struct place *place, size_t *count);

/* The function or variable that holds the place, from the symbol table alone; or NULL. */
const char *place_symbol(struct place *place, uint64_t *offset);

static inline bool place_is_in(const struct place *place, const char *name_prefix)
{
	return place->module && strncmp(place->module->name, name_prefix, strlen(name_prefix)) == 0;
}

#endif
