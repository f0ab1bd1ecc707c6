/* lttctf: finds the subcommand. */
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "tools/analysis/tables/report.h"
#include "tools/common/alloc.h"
#include "tools/common/nearest.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/option-errors.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/complete/complete.h"

static const struct command commands[] = {
	{ "record", command_record, "run a program and write a trace of it" },
	{ "run", command_run, "run a program with the shim, for sessions to trace later" },
	{ "create", command_create, "make a named session" },
	{ "enable", command_enable, "have it record some events" },
	{ "disable", command_disable, "have it leave some out" },
	{ "track", command_track, "narrow it to some processes" },
	{ "untrack", command_untrack, "leave some processes out" },
	{ "start", command_start, "turn tracing on" },
	{ "stop", command_stop, "turn it off, once all is stored" },
	{ "status", command_status, "show what each process emits and loses" },
	{ "watch", command_watch, "show events as they happen" },
	{ "snapshot", command_snapshot, "write what a flight recorder holds" },
	{ "rotate", command_rotate, "finish a chunk of the trace" },
	{ "clear", command_clear, "throw away what was recorded so far" },
	{ "save", command_save, "write the session to a file" },
	{ "load", command_load, "create a session from such a file" },
	{ "destroy", command_destroy, "end the session; its trace stays" },
	{ "shutdown", command_shutdown, "end every session, and the daemon" },
	{ "receive", command_receive, "store a session that --pipe sends" },
	{ "recover", command_recover, "store the events that a killed daemon left" },
	{ "list", command_list, "show sessions and processes, or the tracepoints of one" },
	{ "print", command_print, "show the events of a trace, in the order of time" },
	{ "report", command_report, "say what leaks, what is slow and who holds the lock" },
	{ "export", command_export, "make an HTML timeline, a profile, or rows for SQL" },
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

static int reject_unknown_command(const char *word)
{
	struct nearest nearest = { 0 };
	char *message;

	if (strcmp(word, "attach") == 0)
		return fail_with(EXIT_USAGE, xstrdup(CANNOT_ATTACH));
	if (report_kind_named(word))
		return fail_with(EXIT_USAGE,
				 xformat("there is no command \"%s\"; did you mean \"report %s\"?",
					 word, word));
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		nearest_consider(&nearest, word, commands[i].name);
	nearest_consider(&nearest, word, "--help");
	nearest_consider(&nearest, word, "--version");
	message = nearest_message(&nearest, xformat("there is no command \"%s\"", word),
				  "`lttctf --help` lists them");
	nearest_free(&nearest);
	return fail_with(EXIT_USAGE, message);
}

/*
 * Fills any closed standard descriptor, so that no socket or file of ours takes its number and gets
 * what is printed. Using it still fails, and a program that we start still finds it closed.
 */
static void reserve_standard_descriptors(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_PATH | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int main(int argc, char **argv)
{
	reserve_standard_descriptors();
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (argc > 2 && strcmp(argv[1], "help") == 0) {
		argv[1] = argv[2];
		argv[2] = "--help";
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(argv[1], commands[i].name) == 0)
			return commands[i].run(argc - 1, argv + 1);
	}
	if (is_either(argv[1], "--help", "-h") || strcmp(argv[1], "help") == 0) {
		print_usage(stdout);
		return flush_output();
	}
	if (is_either(argv[1], "--version", "-V")) {
		puts(PACKAGE_STRING);
		return flush_output();
	}
	if (argc == 4 && strcmp(argv[1], "--complete") == 0)
		return complete(commands, ARRAY_SIZE(commands), argv[2], argv[3]);
	return reject_unknown_command(argv[1]);
}
