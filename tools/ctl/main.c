/* lttctf: finds the subcommand. */
#include <stdbool.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/message.h"
#include "tools/ctl/commands.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "record", command_record, "run a program and write a trace of it" },
	{ "list", command_list, "show the tracepoints in a program or library" },
	{ "print", command_print, "show the events of a trace, in the order of time" },
	{ "report", command_report, "say what leaks, what is slow and who holds the lock" },
	{ "check", command_check, "say what a trace holds, what was lost and what is wrong" },
	{ "repair", command_repair, "make a damaged trace readable again" },
	{ "convert", command_convert, "copy a trace: cut, merged, compressed or for other tools" },
};

static void print_usage(FILE *out)
{
	fputs("Usage: lttctf COMMAND [ARG]...\n\nCommands:\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
	fputs("\nExample:\n  lttctf record -o trace -- ls\n\n"
	      "`lttctf COMMAND --help` describes a command.\n",
	      out);
}

static bool is_either(const char *word, const char *one, const char *other)
{
	return strcmp(word, one) == 0 || strcmp(word, other) == 0;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(argv[1], commands[i].name) == 0)
			return commands[i].run(argc - 1, argv + 1);
	}
	if (is_either(argv[1], "--help", "-h") || strcmp(argv[1], "help") == 0) {
		print_usage(stdout);
		return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
	}
	if (is_either(argv[1], "--version", "-V")) {
		puts(PACKAGE_STRING);
		return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
	}
	say("there is no command \"%s\"; `lttctf --help` lists them", argv[1]);
	return EXIT_USAGE;
}
