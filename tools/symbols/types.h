/* Modules, places and stacks. Processes share them, so equal ones have one address. */
#ifndef LTTCTF_SYMBOLS_TYPES_H
#define LTTCTF_SYMBOLS_TYPES_H

#include "tools/common/buffer.h"
#include "tools/common/dictionary.h"
#include "tools/ctf/read/trace-set.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

/* Starts as { 0 }, and must not move. */
struct symbols {
	const char **directories;
	size_t directory_count;
	struct dictionary modules;
	struct dictionary locations;
	struct dictionary stacks;
	struct dictionary functions;
	struct dictionary function_names;
	struct map images; /* by trace */
	struct dictionary problems; /* its keys are the messages */
	void *debuginfod; /* the client, once one was needed */
	bool has_given_up_servers;
	struct arena arena;
};

/* A process that had a module loaded. */
struct module_user {
	const struct module_user *earlier;
	int32_t pid;
	uint64_t start;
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
	const struct module_user *users; /* the latest first */
	const struct ctf_trace *trace; /* the first that has it */
	bool is_in_container; /* so that its path may name another file here */
};

/* One function in a stack. What is unknown is NULL or 0. */
struct frame {
	const char *function;
	const char *file;
	unsigned int line;
	bool is_inlined;
	const struct location *location;
	const char *symbol; /* the function before it was demangled */
	const char *bare_name; /* as in DWARF, with no scope or parameters */
};

struct location {
	struct module *module; /* NULL outside them all */
	uint64_t address; /* as in the module's file */
	struct frame *frames;
	size_t frame_count;
	const struct function *function; /* once location_function() has found it */
};

/* Innermost first, without the frames by which libc starts a program or a thread. */
struct stack {
	struct location *const *locations;
	size_t count;
	bool is_truncated;
	/* With those frames, if it ends in libc and so may have lost one too many; or NULL. */
	const struct stack *whole;
	enum {
		STARTUP_NONE,
		STARTUP_OF_PROGRAM,
		STARTUP_OF_THREAD
	} startup; /* which frames those were */
};

#endif
