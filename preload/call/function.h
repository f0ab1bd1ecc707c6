/* This process's copy of the functions that --call and --function name. */
#ifndef LTTCTF_PRELOAD_CALL_FUNCTION_H
#define LTTCTF_PRELOAD_CALL_FUNCTION_H

#include <ffi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include <lttctf/abi.h>

#include "liblttctf/shared/call-table.h"

/* A prototype's parameters, and the integer registers that they leave unused. */
#define CALL_REGISTERS 8
#define CALL_MAX_ARGUMENTS (LTTCTF_MAX_FIELDS + CALL_REGISTERS)

struct call_function {
	const char *name;
	struct lttctf_call_entry *shared;
	struct lttctf_site sites[LTTCTF_CALL_EVENTS];
	unsigned int parameter_count;
	uint8_t parameter_types[LTTCTF_MAX_FIELDS];
	uint8_t result_type; /* 0 for void */

	/* Set with the first closure. */
	ffi_cif interface;
	ffi_type *argument_types[CALL_MAX_ARGUMENTS];
	const struct call_closure *_Atomic closures;
};

extern struct call_function *call_functions;
extern size_t call_function_count;

struct call_list {
	struct call_function *items;
	size_t count;
};

extern struct call_list function_prototypes;
extern struct call_list function_patterns; /* they have only a name and `shared` */

/* Fails when there is no table, as in a process that has outlived its recording. */
bool call_functions_load(void);

/* Lets go of the table's file. The functions stay in memory, for the calls that are under way. */
void call_functions_unload(void);

/* Lets go of the table's file too, and reports to the copy in that directory from now on. */
void call_functions_change_rundir(const char *rundir);

void call_functions_report_all(enum lttctf_call_outcome outcome);

struct call_function *call_list_find(const struct call_list *list, const char *name);
struct call_function *call_function_named(const char *name);

static inline void call_function_report(const struct call_function *function,
					enum lttctf_call_outcome outcome)
{
	/* Read first, so that threads and processes do not fight for the cache line. */
	if (!atomic_load_explicit(&function->shared->outcomes[outcome], memory_order_relaxed))
		atomic_store_explicit(&function->shared->outcomes[outcome], 1,
				      memory_order_relaxed);
}

#endif
