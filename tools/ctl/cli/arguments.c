#include "tools/ctl/cli/arguments.h"

#include <getopt.h>
#include <sys/param.h>

#include "tools/common/nearest.h"
#include "tools/ctl/cli/interrupt.h"

#define OPERAND_CODE 1
#define FIRST_LONG_CODE 256

struct getopt_tables {
	struct option *options;
	struct buffer letters;
};

static struct getopt_tables make_getopt_tables(const struct command_spec *command)
{
	static const char *const modes[] = {
		[PROGRAM_NONE] = ":",
		[PROGRAM_IS_OPERANDS] = "+:",
		[PROGRAM_AFTER_DASHES] = "-:",
	};
	struct getopt_tables tables = { 0 };
	size_t capacity = 0;
	int count = 0;

	buffer_add_text(&tables.letters, modes[command->program]);
	FOR_EACH_OPTION(option, command->options) {
		/* The help may give an option a second row, for another form of its value. */
		if (!option->name || option != option_named(command->options, option->name))
			continue;
		tables.options = xgrow(tables.options, &capacity, count + 2, sizeof(struct option));
		tables.options[count] =
			(struct option){ option->name, option->value != NULL, NULL,
					 option->letter ?: FIRST_LONG_CODE + count };
		count++;
		if (option->letter)
			buffer_add(&tables.letters, (char[]){ option->letter, ':' },
				   option->value ? 2 : 1);
	}
	buffer_add_byte(&tables.letters, '\0');
	return tables;
}

static const char *name_of_code(const struct option *options, int code)
{
	while (options->name && options->val != code)
		options++;
	return options->name;
}

static void find_nearest(struct nearest *nearest, const struct option *options, const char *word)
{
	const char *name = word + strspn(word, "-");
	char *typed = xformat("--%.*s", (int)strcspn(name, "="), name);

	for (const struct option *option = options; option->name; option++) {
		char *real = xformat("--%s", option->name);

		/* A name that starts with the typed word counts as an exact match. */
		nearest_consider(nearest, strstr(real, typed) ? real : typed, real);
		free(real);
	}
	free(typed);
}

/* `code` is the '?' or ':' that getopt_long() has just returned. */
static char *describe_error(const struct command_spec *command, const struct option *options,
			    int code, char **argv)
{
	const char *name = name_of_code(options, optopt);
	const char *word = argv[optind - 1];
	bool names_process = optopt ? optopt == 'p' : strncmp(word, "--pid", strlen("--pid")) == 0;
	struct nearest nearest = { 0 };
	char *problem;
	char *advice;

	if (name) {
		problem =
			xformat("--%s %s", name, code == ':' ? "needs a value" : "takes no value");
	} else if (names_process && command->program == PROGRAM_IS_OPERANDS) {
		return xstrdup("`lttctf attach PID` does this for a process that is running");
	} else if (optopt) {
		/* In a long option with one dash, such as -json, optind has yet to move on. */
		word = argv[optind] ?: "";
		problem = xformat("%s has no option -%c", command->name, optopt);
		if (word[0] == '-' && word[1] == (char)optopt && word[2])
			find_nearest(&nearest, options, word);
	} else {
		problem = xformat("%s has no option %s", command->name, word);
		find_nearest(&nearest, options, word);
	}
	advice = xformat("see `lttctf %s --help`", command->name);
	problem = nearest_message(&nearest, problem, advice);
	nearest_free(&nearest);
	free(advice);
	return problem;
}

/* It goes on after an error, so that a command can blame a misplaced operand for that. */
static void parse(struct arguments *arguments, int argc, char **argv)
{
	struct getopt_tables tables = make_getopt_tables(arguments->command);
	int code;

	while ((code = getopt_long(argc, argv, tables.letters.data, tables.options, NULL)) != -1) {
		arguments->ends_with_operand = code == OPERAND_CODE && !arguments->program;
		if (code == OPERAND_CODE) {
			arguments->operands[arguments->count++] = optarg;
		} else if (code == 'h') {
			arguments->wants_help |= !arguments->error;
			arguments->count_before_help =
				MIN(arguments->count, arguments->count_before_help);
		} else if (code == '?' || code == ':') {
			if (!arguments->error)
				arguments->error = describe_error(arguments->command,
								  tables.options, code, argv);
		} else if (!arguments->error && !arguments->wants_help) {
			pairs_add(&arguments->options, name_of_code(tables.options, code),
				  optarg ?: "yes");
		}
	}
	while (optind < argc)
		arguments->operands[arguments->count++] = argv[optind++];
	free(tables.options);
	free(tables.letters.data);
}

static char *check_operand_count(const struct arguments *arguments)
{
	const struct command_spec *command = arguments->command;

	if (command->needs && !arguments->count)
		return xformat("%s needs %s", command->name, command->needs);
	if (command->program != PROGRAM_IS_OPERANDS && arguments->count > command->max_operands)
		return xformat("%s does not expect \"%s\"; see `lttctf %s --help`", command->name,
			       arguments->operands[command->max_operands], command->name);
	return NULL;
}

int arguments_print_help_or_error(const struct arguments *arguments)
{
	const struct command_spec *command = arguments->command;

	if (!arguments->wants_help)
		return fail_with(command->program == PROGRAM_IS_OPERANDS ? EXIT_OWN_FAILURE :
									   EXIT_USAGE,
				 xstrdup(arguments->error));
	command_print_help(command, stdout);
	return flush_output();
}

int command_parse_and_run(const struct command_spec *command, int argc, char **argv)
{
	struct arguments arguments = { command, .operands = xcalloc(argc, sizeof(char *)),
				       .count_before_help = INT_MAX };
	int status;

	for (int i = 1; command->program == PROGRAM_AFTER_DASHES && i < argc; i++) {
		if (strcmp(argv[i], "--") == 0) {
			arguments.program = argv + i + 1;
			argc = i;
		}
	}
	parse(&arguments, argc, argv);
	arguments.error = arguments.error ?: check_operand_count(&arguments);
	if (command->checks_values_first || (!arguments.error && !arguments.wants_help))
		status = command->run(&arguments);
	else
		status = arguments_print_help_or_error(&arguments);
	pairs_free(&arguments.options);
	free(arguments.operands);
	free(arguments.error);
	interrupt_deliver();
	return status;
}

char *arguments_session(const struct arguments *arguments, const char **name)
{
	const char *by_option = pairs_find(&arguments->options, "session");

	*name = arguments->count ? arguments->operands[0] : by_option;
	if (by_option && strcmp(by_option, *name) != 0)
		return xformat("%s takes one session; name it with -s or bare",
			       arguments->command->name);
	return NULL;
}
