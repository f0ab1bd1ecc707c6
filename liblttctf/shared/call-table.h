/*
 * The functions that --call and --function ask for: a file in the runtime directory. The header
 * comes first, then the entries of each list in turn, then the names and the descriptors.
 * Traced processes write only the flags that say what happened to each function.
 */
#ifndef LTTCTF_SHARED_CALL_TABLE_H
#define LTTCTF_SHARED_CALL_TABLE_H

#include <stdint.h>

/* Set when there is a table, so that other recordings pay nothing to look for one. */
#define LTTCTF_CALLS_VARIABLE "LTTCTF_CALLS"
#define LTTCTF_CALLS_NAME "calls"
#define LTTCTF_CALLS_VERSION 2

/* The first two are in strcmp() order of their names. */
enum lttctf_call_list {
	LTTCTF_LIST_CALLS,
	LTTCTF_LIST_FUNCTION_PROTOTYPES,
	LTTCTF_LIST_FUNCTION_PATTERNS, /* these have no descriptors */
	LTTCTF_CALL_LISTS,
};

/*
 * A prototype of --function may be named by its module's build id, this, and its address there in
 * hexadecimal. It then gives values to that function, if a pattern chooses it.
 */
#define LTTCTF_CALL_PLACE_SEPARATOR "+"

enum lttctf_call_event {
	LTTCTF_CALL_BEGIN, /* its fields are the parameters */
	LTTCTF_CALL_END, /* its one field, if any, is the result */
	LTTCTF_CALL_UNWOUND,
	LTTCTF_CALL_EVENTS,
};

/* What has happened to a function in at least one process. */
enum lttctf_call_outcome {
	LTTCTF_CALL_BOUND, /* for --function, some symbol has matched */
	LTTCTF_CALL_CALLED,
	LTTCTF_CALL_NO_LIBRARY,
	LTTCTF_CALL_NO_MEMORY,
	LTTCTF_CALL_OUTCOMES,
};

/* Offsets count from the start of the file. */
struct lttctf_call_entry {
	uint32_t name_offset;
	uint32_t descriptor_offsets[LTTCTF_CALL_EVENTS];
	_Atomic uint8_t outcomes[LTTCTF_CALL_OUTCOMES];
};

struct lttctf_call_table {
	uint32_t version;
	uint32_t counts[LTTCTF_CALL_LISTS];
	struct lttctf_call_entry entries[];
};

#endif
