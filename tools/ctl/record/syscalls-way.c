#include "tools/ctl/record/syscalls-way.h"

#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/preload-check.h"

static char *choose(struct pairs *settings, const char *way)
{
	pairs_remove(settings, "syscalls-by");
	pairs_add(settings, "syscalls-by", way);
	return NULL;
}

char *syscalls_way_for_program(struct pairs *settings, struct target_needs *needs, const char *path)
{
	enum program_kind kind;

	if (!needs->syscalls || needs->syscalls_by >= LTTCTF_SYSCALLS_BY_EBPF)
		return NULL;
	kind = program_kind_of(path);
	if (kind == PROGRAM_DYNAMIC || kind == PROGRAM_ABSENT) {
		needs->shim = true;
		return NULL;
	}
	if (needs->syscalls_by == LTTCTF_SYSCALLS_BY_AUTO)
		return choose(settings, "outside");
	return xformat("%s %s, so its system calls cannot be rewritten; leave out --syscalls-by",
		       basename(path), program_kind_words(kind));
}

char *syscalls_way_for_running(struct pairs *settings, const struct target_needs *needs)
{
	if (!needs->syscalls)
		return NULL;
	if (needs->syscalls_by != LTTCTF_SYSCALLS_BY_REWRITE &&
	    needs->syscalls_by != LTTCTF_SYSCALLS_BY_PTRACE)
		return choose(settings, "ebpf");
	return xstrdup("only eBPF can record the system calls of a running process; leave out "
		       "--syscalls-by");
}
