#include "tools/ctl/complete/complete.h"

#include <string.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/ctl/complete/candidates.h"
#include "tools/ctl/complete/help.h"
#include "tools/ctl/complete/words.h"

/* A stopped daemon or a huge directory must not freeze the prompt. */
#define TIMEOUT_SECONDS 3
#define FIRST_ARGUMENT 2

struct line {
	struct help help;
	struct words all;
	size_t cursor; /* the index of its word */
	const char *typed; /* that word, up to the cursor */
};

enum role { ROLE_OPTION, ROLE_VALUE, ROLE_OPERAND, ROLE_PROGRAM, ROLE_PROGRAMS_ARGUMENT };

static bool equals_text(const char *word, const char *other)
{
	return strcmp(word, other) == 0;
}

static bool usage_has(const struct line *line, const char *text)
{
	return strstr(line->help.usage, text);
}

static enum role role_after(const struct line *line, size_t index, enum role previous)
{
	const char *before = line->all.items[index - 1];
	const struct help_option *option = help_find(&line->help, before);
	bool runs_program = usage_has(line, "PROGRAM");

	if (previous >= ROLE_PROGRAM)
		return ROLE_PROGRAMS_ARGUMENT;
	if (previous == ROLE_OPTION && runs_program && equals_text(before, "--"))
		return ROLE_PROGRAM;
	if (previous == ROLE_OPTION && option && *option->value && !strchr(before, '='))
		return ROLE_VALUE;
	if (line->all.items[index][0] == '-')
		return ROLE_OPTION;
	return runs_program && !usage_has(line, "TRACE") ? ROLE_PROGRAM : ROLE_OPERAND;
}

static void print_header(const char *addition, const char *typed)
{
	printf("%s\n%.*s\n", addition, (int)strcspn(typed, "\n"), typed);
}

/* Suggests the events of the traces on the line, or else of its program and of running ones. */
static void complete_pattern(const struct line *line, const char *typed)
{
	enum role role = ROLE_OPERAND;
	bool has_trace = false;

	typed = strrchr(typed, ',') ? strrchr(typed, ',') + 1 : typed;
	typed += *typed == '!';
	print_header("nothing", typed);
	suggest_groups(typed);
	for (size_t i = FIRST_ARGUMENT; i < line->all.count; i++) {
		role = role_after(line, i, role);
		if (role == ROLE_OPERAND && usage_has(line, "TRACE"))
			has_trace |= suggest_events_of_trace(typed, line->all.items[i]);
		if (role == ROLE_PROGRAM)
			suggest_events_of_program(typed, line->all.items[i]);
	}
	if (!has_trace)
		suggest_live_events(typed);
}

static void complete_value(const struct line *line, const struct help_option *option,
			   const char *typed)
{
	if (equals_text(option->value, "PATTERN")) {
		complete_pattern(line, typed);
	} else if (equals_text(option->value, "DIR") || equals_text(option->value, "FILE")) {
		print_header(equals_text(option->value, "DIR") ? "directories" : "files", typed);
	} else {
		print_header("nothing", typed);
		if (equals_text(option->flag, "--session"))
			suggest_sessions(typed);
		else if (equals_text(option->flag, "--pid") || equals_text(option->flag, "--name"))
			suggest_processes(typed, equals_text(option->flag, "--name"));
		else
			suggest_choices(typed, option->flag);
	}
}

static void complete_option(const struct line *line)
{
	const struct help_option *option = help_find(&line->help, line->typed);
	const char *equals = strchr(line->typed, '=');

	if (option && equals) {
		complete_value(line, option, equals + 1);
		return;
	}
	print_header("nothing", line->typed);
	for (size_t i = 0; i < line->help.count; i++)
		suggest(line->typed, line->help.options[i].flag);
}

static void complete_operand(const struct line *line, bool is_first)
{
	if (usage_has(line, "PATTERN")) {
		complete_pattern(line, line->typed);
	} else if (usage_has(line, "TRACE") || usage_has(line, "DIRECTORY")) {
		print_header("directories", line->typed);
		if (is_first && usage_has(line, "[KIND]"))
			suggest_report_kinds(line->typed);
	} else if (usage_has(line, "FILE") || usage_has(line, "BINARY")) {
		print_header("files", line->typed);
	} else {
		print_header("nothing", line->typed);
		if (is_first && usage_has(line, "[NAME]"))
			suggest_sessions(line->typed);
	}
}

static void complete_argument(const struct line *line)
{
	enum role role = ROLE_OPERAND;
	size_t operands = 0;

	for (size_t i = FIRST_ARGUMENT; i <= line->cursor; i++) {
		role = role_after(line, i, role);
		operands += role == ROLE_OPERAND;
	}
	if (role == ROLE_OPTION)
		complete_option(line);
	else if (role == ROLE_VALUE)
		complete_value(line, help_find(&line->help, line->all.items[line->cursor - 1]),
			       line->typed);
	else if (role == ROLE_OPERAND)
		complete_operand(line, operands == 1);
	else
		print_header(role == ROLE_PROGRAM ? "programs" : "files", line->typed);
}

int complete(const struct command *commands, size_t count, const char *before, const char *after)
{
	char *whole = xformat("%s%s", before, after);
	struct words typed = words_split(before);
	struct line line = { .all = words_split(whole),
			     .cursor = typed.count - 1,
			     .typed = typed.items[typed.count - 1] };

	alarm(TIMEOUT_SECONDS);
	/* A cursor among spaces starts a word, which the whole line lacks. */
	if (!*line.typed && (*after == ' ' || *after == '\t')) {
		words_free(&line.all);
		free(whole);
		whole = xformat("%s''%s", before, after);
		line.all = words_split(whole);
	}
	if (line.cursor == 1 ||
	    (line.cursor == FIRST_ARGUMENT && equals_text(typed.items[1], "help"))) {
		print_header("nothing", line.typed);
		for (size_t i = 0; i < count; i++)
			suggest(line.typed, commands[i].name);
		suggest(line.typed, *line.typed ? "--help" : "");
		suggest(line.typed, *line.typed ? "--version" : "");
	}
	for (size_t i = 0; line.cursor >= FIRST_ARGUMENT && i < count; i++) {
		if (!equals_text(typed.items[1], commands[i].name))
			continue;
		line.help = help_read(&commands[i]);
		complete_argument(&line);
	}
	help_free(&line.help);
	words_free(&line.all);
	words_free(&typed);
	free(whole);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
