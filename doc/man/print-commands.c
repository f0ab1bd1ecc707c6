/*
 * Usage: print-commands lttctf|lttctf-sessiond
 * Writes the descriptions of a program's commands as Markdown, for its man page.
 */
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/ctl/commands.h"
#include "tools/sessiond/command-line.h"

#define TABLE_HEAD "| Item | Meaning |"

static void print_row(const char *item, const char *meaning)
{
	printf("| `%s` | ", item);
	for (; *meaning; meaning++)
		putchar(*meaning == '\n' ? ' ' : *meaning);
	puts(" |");
}

static void print_markdown(const struct command_spec *command)
{
	printf("```\n%s\n```\n\n%s\n\n" TABLE_HEAD "\n", command->usage, command->description);
	for (const struct term *term = command->terms; term && term->name; term++)
		print_row(term->name, term->meaning);
	FOR_EACH_OPTION(option, command->options) {
		char *label = option->name ? option_label(option) : NULL;

		if (!label)
			printf("\n%s\n" TABLE_HEAD "\n", option->help);
		else if (option->help)
			print_row(label, option->help);
		free(label);
	}
	printf("\n%s\n\nExample:\n```\n%s\n```\n\n", command->notes ?: "", command->example);
}

int main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], sessiond_command.name) == 0) {
		print_markdown(&sessiond_command);
		return 0;
	}
	puts("## Commands\n\n| Command | Job |");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		print_row(commands[i]->name, commands[i]->summary);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		printf("\n### lttctf %s\n\n", commands[i]->name);
		print_markdown(commands[i]);
	}
	return 0;
}
