/* lttctf list: reads the arguments, and chooses what to list. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/list-binary.h"

static const char help[] =
	"Usage: lttctf list [--json] BINARY\n"
	"\n"
	"Shows the tracepoints of a program, shared library or object file, stripped or not, with\n"
	"their fields, types and source lines. The file is not run.\n"
	"\n"
	"      --json              the same as one object\n"
	"  -h, --help              show this text\n"
	"\n"
	"Example:\n"
	"  lttctf list ./server\n";

static const struct option options[] = {
	{ "json", no_argument, NULL, 'j' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

int command_list(int argc, char **argv)
{
	bool wants_json = false;

	for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		if (code == 'h')
			return fputs(help, stdout) < 0 || fflush(stdout) ? EXIT_FAILURE :
									   EXIT_SUCCESS;
		if (code != 'j') {
			say("list has no option \"%s\"; see `lttctf list --help`",
			    argv[optind - 1]);
			return EXIT_USAGE;
		}
		wants_json = true;
	}
	if (argc - optind != 1) {
		say("list takes one file; see `lttctf list --help`");
		return EXIT_USAGE;
	}
	return list_binary(argv[optind], wants_json);
}
