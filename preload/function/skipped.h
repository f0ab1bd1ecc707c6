/* Tells the user which of a module's chosen functions are left alone, and why. */
#ifndef LTTCTF_PRELOAD_FUNCTION_SKIPPED_H
#define LTTCTF_PRELOAD_FUNCTION_SKIPPED_H

enum skip_reason {
	SKIP_NONE,
	SKIP_USES_RETURN_ADDRESS,
	SKIP_LOOPS_TO_START,
	SKIP_NO_ROOM,
	SKIP_NO_UNWIND_RULES,
	SKIP_NOT_CALLED,
	SKIP_UNKNOWN_CODE,
	SKIP_ELSEWHERE,
	SKIP_LOADER,
	SKIP_GO,
	SKIP_OCAML,
	SKIP_MAY_BE_RUNNING,
	SKIP_NO_LIBRARY,
	SKIP_NO_MEMORY,
	SKIP_CALLER, /* the function is traced, except in such calls */
	SKIP_VALUES, /* the function is traced, but without them */
	SKIP_REASONS,
};

/* Records func:skipped, and keeps the name for the notice. */
void skipped_add(const char *module, const char *name, enum skip_reason reason);

/* Adds a notice for each reason that has come up since the last call. NULL is the program. */
void skipped_report(const char *module);

/* Any thread may call this, once for each function that has a call with SKIP_CALLER. */
void skipped_calls_of(const char *module, const char *name);

#endif
