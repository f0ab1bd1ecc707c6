/* lttctf: finds the subcommand. */
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "tools/analysis/reports/kinds.h"
#include "tools/common/alloc.h"
#include "tools/common/nearest.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/complete/complete.h"

static void print_usage(FILE *out)
{
	fputs("Usage: lttctf COMMAND [ARG]...\n\nCommands:\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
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

	if (report_kind_named(word))
		return fail_with(EXIT_USAGE,
				 xformat("there is no command \"%s\"; did you mean \"report %s\"?",
					 word, word));
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		nearest_consider(&nearest, word, commands[i]->name);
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
		if (strcmp(argv[1], commands[i]->name) == 0)
			return command_parse_and_run(commands[i], argc - 1, argv + 1);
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
