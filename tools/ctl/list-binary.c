#include "tools/ctl/list-binary.h"

#include "tools/common/message.h"
#include "tools/common/procfs.h"
#include "tools/ctl/arguments.h"
#include "tools/ctl/tracepoints.h"
#include "tools/protocol/preload-list.h"
#include "tools/text/format.h"

static int show(const struct tracepoints *tracepoints, const char *path, bool wants_json)
{
	struct buffer out = { 0 };
	int status;

	if (wants_json) {
		buffer_add_text(&out, "{\"file\":");
		format_json_string(&out, path);
		buffer_add_text(&out, ",\"events\":");
		tracepoints_format_json(&out, tracepoints);
		buffer_add_text(&out, "}\n");
	} else {
		tracepoints_format_text(&out, tracepoints);
	}
	if (out.size)
		fwrite(out.data, 1, out.size, stdout);
	status = flush_output();
	free(out.data);
	return status;
}

int list_binary(const char *path, bool wants_json)
{
	struct tracepoints tracepoints = { 0 };
	char *problem = tracepoints_add_file(&tracepoints, path);
	int status = problem ? EXIT_FAILURE : show(&tracepoints, path, wants_json);

	if (problem) {
		say("%s", problem);
	} else if (tracepoints.unreadable) {
		say("some tracepoints of %s are left out, being damaged or made by a later lttctf; "
		    "list it with the version that built it",
		    path);
		status = EXIT_FAILURE;
	} else if (!tracepoints.count) {
		say("%s has no tracepoints of its own; its libraries may, and `lttctf record` traces "
		    "its libc calls",
		    path);
	}
	free(problem);
	tracepoints_free(&tracepoints);
	return status;
}

struct modules {
	int32_t pid;
	struct tracepoints tracepoints;
	char *program;
	char *last;
	bool has_shim;
};

/* The first is the program, which /proc can give even after it has been replaced. */
static bool add_module(const char *path, void *context)
{
	struct modules *modules = context;
	char *reachable;

	if (modules->last && strcmp(path, modules->last) == 0)
		return false;
	reachable = modules->last ? xformat("/proc/%d/root%s", modules->pid, path) :
				    xformat("/proc/%d/exe", modules->pid);
	if (strcmp(basename(path), SHIM_NAME) == 0)
		modules->has_shim = true;
	else if (strncmp(path, "/dev/", strlen("/dev/")) != 0)
		free(tracepoints_add_file(&modules->tracepoints, reachable));
	free(reachable);
	free(modules->last);
	modules->last = xstrdup(path);
	modules->program = modules->program ?: xstrdup(path);
	return false;
}

void gather_tracepoints_of_process(struct tracepoints *tracepoints, int32_t pid)
{
	struct modules modules = { .pid = pid, .tracepoints = *tracepoints };

	procfs_find_mapping(pid, add_module, &modules);
	*tracepoints = modules.tracepoints;
	free(modules.program);
	free(modules.last);
}

int list_process(int32_t pid, bool wants_json)
{
	struct modules modules = { .pid = pid };
	int status = EXIT_FAILURE;

	procfs_find_mapping(pid, add_module, &modules);
	if (modules.program)
		status = show(&modules.tracepoints, modules.program, wants_json);
	else
		say("pid %d is no process of yours; `lttctf list` shows those that can be traced",
		    pid);
	if (modules.has_shim)
		say("pid %d has the shim, so its libc calls can be traced too, as in `lttctf enable @files`",
		    pid);
	else if (modules.program && !modules.tracepoints.count)
		say("pid %d has no tracepoints; start it with `lttctf run` to trace its libc calls",
		    pid);
	tracepoints_free(&modules.tracepoints);
	free(modules.program);
	free(modules.last);
	return status;
}
