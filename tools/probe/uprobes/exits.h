/* Finds the instructions by which control enters and leaves a function. */
#ifndef LTTCTF_PROBE_UPROBES_EXITS_H
#define LTTCTF_PROBE_UPROBES_EXITS_H

#include "tools/probe/uprobes/plan.h"

#define MAX_EXITS 64

struct function_exit {
	enum uprobe_kind kind;
	uint64_t address;
	uint8_t target_register; /* of a jump, or LTTCTF_USDT_NO_REGISTER */
	uint64_t body; /* the code around it */
	uint64_t body_size;
};

struct function_exits {
	uint64_t entry;
	bool starts_loop; /* so the entry is reached again within a call */
	bool branches_away; /* by a conditional jump, which has no uprobe */
	size_t count;
	struct function_exit items[MAX_EXITS];
};

/*
 * It follows jumps to the function's cold part, and tail calls within the file. Returns NULL, or
 * why it cannot be sure of the instructions, in words that follow "because".
 */
const char *exits_find(struct remote_file *file, uint64_t address, uint64_t size,
		       struct function_exits *exits);

#endif
