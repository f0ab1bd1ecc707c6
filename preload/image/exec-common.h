/* What exec and posix_spawn() share: their arguments as fields, and their notes in the journal. */
#ifndef LTTCTF_PRELOAD_IMAGE_EXEC_COMMON_H
#define LTTCTF_PRELOAD_IMAGE_EXEC_COMMON_H

#include "preload/event/event.h"
#include "preload/image/child-environment.h"

/* Arguments beyond this are left out, which `argc` shows. The new process records them all. */
#define LONGEST_RECORDED_ARGUMENTS 2048

struct packed_arguments {
	int count;
	size_t size;
	char text[LONGEST_RECORDED_ARGUMENTS];
};

#define ARGUMENT_FIELDS(packed) \
	INT("argc", int, (packed).count) STRING_LIST("argv", (packed).text, (packed).size)

void launch_pack_arguments(struct packed_arguments *packed, char *const *argv);

/* Which file a call names. */
struct program_name {
	int dirfd;
	const char *name;
	bool is_searched; /* in PATH */
};

/* Lets the daemon check that the process turns up, some time after `since_ns`. */
void launch_note(int pid, uint64_t since_ns, enum lttctf_exec_state state,
		 const struct program_name *program);

#endif
