#include "preload/image/exec-common.h"

#include "liblttctf/process/journal.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/thread.h"
#include "liblttctf/shared/rules.h"
#include "preload/base/absolute-path.h"
#include "preload/base/argv-field.h"
#include "preload/base/safe-read.h"
#include "preload/base/scratch.h"

/* clang-format off */
#define EXEC_FIELDS INT("pid", int32_t, pid) INT("since_ns", uint64_t, since_ns) \
	INT("state", uint8_t, state) STRING("path", path ? path : name)
/* clang-format on */

DEFINE_SITE(exec_site, LTTCTF_EVENT_EXEC, JOURNAL, POINT, EXEC_FIELDS)

void exec_record_begin(struct lttctf_site *site, const struct program_name *program,
		       char *const *argv, struct lttctf_span_start *span_start)
{
	char *text = scratch_take();
	int count = 0;
	size_t size;

	if (!safe_can_read_strings(argv))
		argv = NULL;
	while (argv && argv[count])
		count++;
	/* Arguments that do not fit are left out, which `argc` shows. The new process has them all.
	 */
	size = text ? argv_field_pack(text, SCRATCH_SIZE, argv) : 0;
	clock_fence();
	lttctf_emit_begin(site, SLOTS(EXEC_BEGIN_FIELDS("")), span_start);
	scratch_release(text);
}

void exec_add_to_journal(int pid, uint64_t since_ns, enum lttctf_exec_state state,
			 const struct program_name *program)
{
	const char *name = program->name ? safe_read_string(program->name) : "";
	const struct lttctf_thread *thread;
	struct lttctf_lock_guard guard;
	char *path;

	if (!child_environment_has_shim() || !lttctf_rules_has_sessions(lttctf_process.control))
		return;
	path = scratch_take();
	if (path && program->is_searched)
		path_search(path, name);
	else if (path)
		path_from_descriptor(path, program->dirfd, name);
	thread = lttctf_thread_get();
	if (lttctf_process_lock(&guard)) {
		/* Under a low `ulimit -v` a thread may get no state. */
		lttctf_journal_add(thread ? &thread->owner : &lttctf_process.identity, exec_site(),
				   SLOTS(EXEC_FIELDS));
		lttctf_unlock(&guard);
	}
	scratch_release(path);
}
