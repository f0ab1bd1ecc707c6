#include "tools/ctl/complete/complete.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/ctl/complete/candidates.h"
#include "tools/ctl/complete/words.h"

/* A stopped daemon or a huge directory must not freeze the prompt. */
#define TIMEOUT_SECONDS 3
#define FIRST_ARGUMENT 2

struct line {
	const struct command_spec *command;
	struct words all;
	size_t cursor; /* the index of its word */
	const char *typed; /* that word, up to the cursor */
};

enum role { ROLE_OPTION, ROLE_VALUE, ROLE_OPERAND, ROLE_PROGRAM, ROLE_PROGRAMS_ARGUMENT };

static bool equals_text(const char *word, const char *other)
{
	return strcmp(word, other) == 0;
}

/* For a word such as -o, --output or --output=trace. Hidden options are not found. */
static const struct option_spec *find_option(const struct line *line, const char *word)
{
	char *flag =
		must_have(strndup(word, word[0] && word[1] == '-' ? strcspn(word, "=") : SIZE_MAX));
	const struct option_spec *option = option_for_word(line->command->options, flag);

	free(flag);
	return option && option->help ? option : NULL;
}

static enum role role_after(const struct line *line, size_t index, enum role previous)
{
	const char *before = line->all.items[index - 1];
	const struct option_spec *option = find_option(line, before);

	if (previous >= ROLE_PROGRAM)
		return ROLE_PROGRAMS_ARGUMENT;
	if (previous == ROLE_OPTION && line->command->program && equals_text(before, "--"))
		return ROLE_PROGRAM;
	if (previous == ROLE_OPTION && option && option->value && !strchr(before, '='))
		return ROLE_VALUE;
	if (line->all.items[index][0] == '-')
		return ROLE_OPTION;
	return line->command->program == PROGRAM_IS_OPERANDS ? ROLE_PROGRAM : ROLE_OPERAND;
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
		if (role == ROLE_OPERAND && line->command->operand_completion == COMPLETE_TRACE)
			has_trace |= suggest_events_of_trace(typed, line->all.items[i]);
		if (role == ROLE_PROGRAM)
			suggest_events_of_program(typed, line->all.items[i]);
	}
	if (!has_trace)
		suggest_live_events(typed);
}

static void complete_word(const struct line *line, enum completion completion, const char *typed)
{
	if (completion == COMPLETE_ANY_PID && strrchr(typed, ','))
		typed = strrchr(typed, ',') + 1;
	if (completion == COMPLETE_PATTERN)
		complete_pattern(line, typed);
	else if (completion == COMPLETE_DIRECTORY || completion == COMPLETE_TRACE)
		print_header("directories", typed);
	else
		print_header(completion == COMPLETE_FILE ? "files" : "nothing", typed);
	suggest_names(typed, completion);
}

static void complete_value(const struct line *line, const struct option_spec *option,
			   const char *typed)
{
	complete_word(line, option->completion, typed);
	suggest_choices(typed, option->choices ?: "");
}

static void complete_option(const struct line *line)
{
	const struct option_spec *typed_option = find_option(line, line->typed);
	const char *equals = strchr(line->typed, '=');

	if (typed_option && equals) {
		complete_value(line, typed_option, equals + 1);
		return;
	}
	print_header("nothing", line->typed);
	FOR_EACH_OPTION(option, line->command->options) {
		if (option->name && option->help)
			suggest_and_free(line->typed, xformat("--%s", option->name));
	}
}

static void complete_operand(const struct line *line, bool is_first)
{
	complete_word(line, line->command->operand_completion, line->typed);
	if (is_first)
		suggest_names(line->typed, line->command->first_operand_completion);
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
		complete_value(line, find_option(line, line->all.items[line->cursor - 1]),
			       line->typed);
	else if (role == ROLE_OPERAND)
		complete_operand(line, operands == 1);
	else
		print_header(role == ROLE_PROGRAM ? "programs" : "files", line->typed);
}

int complete(const struct command_spec *const *commands, size_t count, const char *before,
	     const char *after)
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
			suggest(line.typed, commands[i]->name);
		suggest(line.typed, *line.typed ? "--help" : "");
		suggest(line.typed, *line.typed ? "--version" : "");
	}
	for (size_t i = 0; line.cursor >= FIRST_ARGUMENT && i < count; i++) {
		if (!equals_text(typed.items[1], commands[i]->name))
			continue;
		line.command = commands[i];
		complete_argument(&line);
	}
	words_free(&line.all);
	words_free(&typed);
	free(whole);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
