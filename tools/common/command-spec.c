#include "tools/common/command-spec.h"

#include <string.h>
#include <sys/param.h>

#include "tools/common/alloc.h"

#define USAGE_PREFIX "Usage: "
#define HELP_COLUMN 26

const struct option_spec *option_named(const struct option_spec *options, const char *name)
{
	FOR_EACH_OPTION(option, options) {
		if (option->name && strcmp(option->name, name) == 0)
			return option;
	}
	return NULL;
}

const struct option_spec *option_for_word(const struct option_spec *options, const char *word)
{
	FOR_EACH_OPTION(option, options) {
		if (option->letter && strcmp(word, (char[]){ '-', option->letter, '\0' }) == 0)
			return option;
	}
	return strncmp(word, "--", 2) == 0 ? option_named(options, word + 2) : NULL;
}

char *option_label(const struct option_spec *option)
{
	char letter[] = { '-', option->letter, ',', ' ', '\0' };

	return xformat("%s--%s%s%s", option->letter ? letter : "", option->name,
		       option->value ? " " : "", option->value ?: "");
}

/* Ends the current line with the text. Further lines start at `column`. */
static void print_hanging(FILE *out, const char *text, int column)
{
	for (const char *end; (end = strchr(text, '\n')); text = end + 1)
		fprintf(out, "%.*s\n%*s", (int)(end - text), text, column, "");
	fprintf(out, "%s\n", text);
}

static void print_terms(FILE *out, const struct term *terms)
{
	int width = 0;

	for (const struct term *term = terms; term->name; term++)
		width = MAX(width, (int)strlen(term->name));
	for (const struct term *term = terms; term->name; term++)
		fprintf(out, "  %-*s   %s\n", width, term->name, term->meaning);
	fputc('\n', out);
}

static void print_option(FILE *out, const struct option_spec *option)
{
	int indent = (int)strlen(option->letter ? "  " : "  -x, ");
	char *label = option_label(option);

	fprintf(out, "%*s%-*s  ", indent, "", HELP_COLUMN - indent - 2, label);
	print_hanging(out, option->help, HELP_COLUMN);
	free(label);
}

void command_print_help(const struct command_spec *command, FILE *out)
{
	fputs(USAGE_PREFIX, out);
	print_hanging(out, command->usage, strlen(USAGE_PREFIX));
	fprintf(out, "\n%s\n\n", command->description);
	if (command->terms)
		print_terms(out, command->terms);
	FOR_EACH_OPTION(option, command->options) {
		if (!option->name)
			fprintf(out, "\n%s\n", option->help);
		else if (option->help)
			print_option(out, option);
	}
	if (command->notes)
		fprintf(out, "\n%s\n", command->notes);
	fprintf(out, "\nExample:\n  %s\n", command->example);
}
