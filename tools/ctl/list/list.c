/* lttctf list: reads the arguments, and chooses what to list. */
#include "tools/common/units.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/list/list-binary.h"
#include "tools/ctl/list/overview.h"

static const char help[] =
	"Usage: lttctf list [BINARY | --pid N] [OPTION]...\n"
	"\n"
	"Shows the sessions, and the processes that they can trace. Or shows the tracepoints of a\n"
	"program, shared library or object file, stripped or not, with their fields, types and source\n"
	"lines. The file is not run.\n"
	"\n"
	"      --pid N             those of a process's program and libraries\n"
	"      --json              the same as one object\n" HELP_HELP "\n"
	"Example:\n"
	"  lttctf list ./server\n";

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

int command_list(int argc, char **argv)
{
	static const struct syntax syntax = { "list", help, TAKES_PID | TAKES_JSON, 1, NULL };

	return arguments_main(&syntax, list, argc, argv);
}
