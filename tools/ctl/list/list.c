/* lttctf list: the sessions and processes, or the tracepoints of a binary or a process. */
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/list/overview.h"
#include "tools/ctl/list/tracepoints.h"
#include "tools/protocol/mapped-rundir.h"
#include "tools/protocol/user-rundir.h"
#include "tools/text/json.h"

static int show(const struct tracepoints *tracepoints, const char *path, bool wants_json)
{
	struct buffer out = { 0 };

	if (wants_json) {
		json_open_object(&out, NULL);
		json_add_text(&out, "file", path);
		tracepoints_format_json(&out, tracepoints);
		json_close_object(&out);
		buffer_add_byte(&out, '\n');
	} else {
		tracepoints_format_text(&out, tracepoints);
	}
	return print_and_free(&out);
}

static int list_binary(const char *path, bool wants_json)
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

/* Returns whether it had anything to say. */
static bool explain_if_out_of_reach(int32_t pid)
{
	struct lttctf_guest_record mapped;

	if (rundir_reaches(user_rundir_path(), pid, &mapped))
		return false;
	if (rundir_mapped_by(pid, &mapped))
		say("your sessions do not reach pid %d, which uses the runtime directory %s of uid %u; "
		    "`lttctf record -p %d` can trace it",
		    pid, mapped.path, mapped.uid, pid);
	else
		say("your sessions do not reach pid %d, which has no runtime directory; `lttctf attach "
		    "%d` lets them trace its libc calls",
		    pid, pid);
	return true;
}

static void explain_process(const struct tracepoints *tracepoints,
			    const struct process_files *files, int32_t pid)
{
	bool has_own = false;

	for (size_t i = 0; i < tracepoints->count; i++)
		has_own |= !tracepoint_is_usdt(&tracepoints->items[i]);
	if (tracepoints->unreadable)
		say("some tracepoints of pid %d are left out, being damaged or made by a later lttctf",
		    pid);
	if (files->replaced_libraries)
		say("pid %d has libraries that were replaced since it loaded them; any tracepoints of "
		    "theirs are left out here, but can still be traced",
		    pid);
	if ((files->has_shim || has_own) && explain_if_out_of_reach(pid))
		return;
	if (files->has_shim)
		say("pid %d has the shim, so its libc calls can be traced too, as in `lttctf enable @files`",
		    pid);
	else if (!has_own && !tracepoints->unreadable && !files->replaced_libraries)
		say("pid %d has no tracepoints; `lttctf record -p` or `lttctf attach` traces its libc calls",
		    pid);
}

static int list_process(int32_t pid, bool wants_json)
{
	struct tracepoints tracepoints = { 0 };
	struct process_files files = tracepoints_add_process(&tracepoints, pid);
	int status = EXIT_FAILURE;

	if (files.program) {
		status = show(&tracepoints, files.program, wants_json);
		explain_process(&tracepoints, &files, pid);
	} else {
		say("pid %d is no process of yours; `lttctf list` shows those that can be traced",
		    pid);
	}
	tracepoints_free(&tracepoints);
	free(files.program);
	return status;
}

static int list(const struct arguments *arguments)
{
	const char *process = pairs_find(&arguments->options, "pid");
	bool wants_json = pairs_find(&arguments->options, "json");
	uint64_t pid;

	if (!process)
		return arguments->count ? list_binary(arguments->operands[0], wants_json) :
					  overview_show(wants_json);
	if (arguments->count || !parse_count(process, INT32_MAX, &pid) || !pid)
		return fail_with(
			EXIT_USAGE,
			xstrdup("--pid takes a number that `lttctf list` shows, and no file beside it"));
	return list_process((int32_t)pid, wants_json);
}

/* clang-format off */
const struct command_spec list_command = {
	.name = "list",
	.summary = "show sessions and processes, or the tracepoints of one",
	.usage = "lttctf list [BINARY | --pid N] [OPTION]...",
	.description =
		"Shows the sessions, and the processes that they can trace. Or shows the tracepoints of a\n"
		"program, shared library or object file, stripped or not, with their fields, types and source\n"
		"lines, and its USDT probes. The file is not run.",
	.options = OPTIONS(
		OPTION("pid", 0, "N", "those of a process's program and libraries", COMPLETE_PID),
		OPTION("json", 0, NULL, "the same as one object"),
		HELP_OPTION),
	.example = "lttctf list ./server",
	.max_operands = 1,
	.operand_completion = COMPLETE_FILE,
	.run = CODE(list),
};
/* clang-format on */
