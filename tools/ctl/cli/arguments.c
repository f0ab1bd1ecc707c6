#include "tools/ctl/cli/arguments.h"

#include <errno.h>
#include <getopt.h>

#include "tools/common/message.h"
#include "tools/ctl/cli/option-errors.h"
#include "tools/ctl/commands.h"

#define FIRST_LONG_CODE 256

static const struct known_option {
	const char *name;
	char letter;
	bool has_value;
	unsigned int sets;
} known_options[] = {
	{ "help", 'h', false, 0 },
	{ "session", 's', true, TAKES_SESSION },
	{ "output", 'o', true, TAKES_OUTPUT },
	{ "event", 'e', true, TAKES_EVENTS },
	{ "buffer-size", 0, true, TAKES_SETUP },
	{ "on-full", 0, true, TAKES_SETUP },
	{ "flight", 0, false, TAKES_SETUP },
	{ "snapshot-interval", 0, true, TAKES_SETUP },
	{ "clock", 0, true, TAKES_SETUP },
	{ "context", 0, true, TAKES_SETUP },
	{ "stack-depth", 0, true, TAKES_SETUP },
	{ "checksum", 0, true, TAKES_SETUP },
	{ "compress", 0, true, TAKES_SETUP },
	{ "key-file", 0, true, TAKES_SETUP },
	{ "rotate-size", 0, true, TAKES_SETUP },
	{ "rotate-every", 0, true, TAKES_SETUP },
	{ "keep", 0, true, TAKES_SETUP },
	{ "on-rotate", 0, true, TAKES_SETUP },
	{ "pipe", 0, true, TAKES_SETUP },
	{ "filter", 0, true, TAKES_QUALIFIERS },
	{ "level", 0, true, TAKES_QUALIFIERS },
	{ "sample", 0, true, TAKES_QUALIFIERS },
	{ "stacks", 0, false, TAKES_QUALIFIERS },
	{ "snapshot-on", 0, true, TAKES_QUALIFIERS },
	{ "longer-than", 0, true, TAKES_QUALIFIERS },
	{ "no-follow", 0, false, TAKES_SHIM_OPTIONS },
	{ "call", 0, true, TAKES_CALLS },
	{ "for", 0, true, TAKES_FOR },
	{ "json", 0, false, TAKES_JSON },
	{ "pid", 0, true, TAKES_PID },
	{ "name", 0, true, TAKES_NAME },
	{ "all", 0, false, TAKES_ALL },
};

struct getopt_tables {
	struct option words[ARRAY_SIZE(known_options) + 1];
	char letters[2 * ARRAY_SIZE(known_options)];
};

static bool runs_program(const struct syntax *syntax)
{
	return syntax->most_operands == PROGRAM_AND_ARGUMENTS;
}

static void fill_tables(struct getopt_tables *tables, const struct syntax *syntax)
{
	char *letter = stpcpy(tables->letters, runs_program(syntax) ? "+:" : ":");
	struct option *word = tables->words;

	for (size_t i = 0; i < ARRAY_SIZE(known_options); i++) {
		const struct known_option *known = &known_options[i];

		if (known->sets && !(known->sets & syntax->option_sets))
			continue;
		*word++ = (struct option){ known->name, known->has_value, NULL,
					   known->letter ?: FIRST_LONG_CODE + (int)i };
		if (known->letter)
			*letter++ = known->letter;
		if (known->letter && known->has_value)
			*letter++ = ':';
	}
}

static const char *name_of(const struct getopt_tables *tables, int code)
{
	const struct option *option = tables->words;

	while (option->name && option->val != code)
		option++;
	return option->name;
}

static char *parse(struct arguments *arguments, const struct syntax *syntax, int argc, char **argv)
{
	struct getopt_tables tables = { 0 };
	int code;

	fill_tables(&tables, syntax);
	optind = 0;
	while ((code = getopt_long(argc, argv, tables.letters, tables.words, NULL)) != -1) {
		if (code == '?' || code == ':')
			return misuse_describe(syntax->name, tables.words, code, argv);
		pairs_add(&arguments->options, name_of(&tables, code), optarg ?: "yes");
		if (code == 'h')
			return NULL;
	}
	arguments->operands = argv + optind;
	arguments->count = argc - optind;
	if (syntax->needs && !arguments->count)
		return xformat("%s needs %s", syntax->name, syntax->needs);
	if (!runs_program(syntax) && arguments->count > syntax->most_operands)
		return xformat("%s does not expect \"%s\"; see `lttctf %s --help`", syntax->name,
			       arguments->operands[syntax->most_operands], syntax->name);
	return NULL;
}

char *arguments_session(const struct arguments *arguments, const char *command, const char **name)
{
	const char *by_option = pairs_find(&arguments->options, "session");

	*name = arguments->count ? arguments->operands[0] : by_option;
	if (by_option && strcmp(by_option, *name) != 0)
		return xformat("%s takes one session; name it with -s or bare", command);
	return NULL;
}

int output_status(int error)
{
	if (!error || error == EPIPE)
		return EXIT_SUCCESS;
	say("cannot write the output: %s", strerror(error));
	return EXIT_FAILURE;
}

int flush_output(void)
{
	return output_status(fflush(stdout) || ferror(stdout) ? errno : 0);
}

int fail_with(int status, char *message)
{
	if (!message)
		return 0;
	say("%s", message);
	free(message);
	return status;
}

int arguments_main(const struct syntax *syntax, int (*run)(const struct arguments *arguments),
		   int argc, char **argv)
{
	struct arguments arguments = { 0 };
	int status = fail_with(runs_program(syntax) ? EXIT_OWN_FAILURE : EXIT_USAGE,
			       parse(&arguments, syntax, argc, argv));

	if (!status && pairs_find(&arguments.options, "help")) {
		fputs(syntax->help, stdout);
		status = flush_output();
	} else if (!status) {
		status = run(&arguments);
	}
	pairs_free(&arguments.options);
	return status;
}
