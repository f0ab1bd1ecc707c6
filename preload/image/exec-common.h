/* What exec and posix_spawn() share: the event that begins their span, and a journal entry. */
#ifndef LTTCTF_PRELOAD_IMAGE_EXEC_COMMON_H
#define LTTCTF_PRELOAD_IMAGE_EXEC_COMMON_H

#include "preload/event/event.h"
#include "preload/image/child-environment.h"

/* Which file a call names. */
struct program_name {
	int dirfd;
	const char *name;
	bool is_searched; /* in PATH */
};

/* clang-format off */
#define EXEC_BEGIN_FIELDS(path_field) STRING(path_field, safe_read_string(program->name)) \
	INT("argc", int, count) STRING_LIST("argv", text, size)
/* clang-format on */

/* For a site that is on, and has those fields. */
void exec_record_begin(struct lttctf_site *site, const struct program_name *program,
		       char *const *argv, struct lttctf_span_start *span_start);

/* Lets the daemon check that the new program gets traced, some time after `since_ns`. */
void exec_add_to_journal(int pid, uint64_t since_ns, enum lttctf_exec_state state,
			 const struct program_name *program);

#endif
