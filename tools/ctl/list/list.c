/* lttctf list: reads the arguments, and chooses what to list. */
#include "tools/common/units.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/list/list-binary.h"
#include "tools/ctl/list/overview.h"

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
		"lines. The file is not run.",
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
