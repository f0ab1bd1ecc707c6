/*
 * Describes a command's syntax once. Parsing, --help, the man pages and completion all read this.
 * A line break in a text is where --help breaks it.
 */
#ifndef LTTCTF_COMMON_COMMAND_SPEC_H
#define LTTCTF_COMMON_COMMAND_SPEC_H

#include <stdbool.h>
#include <stdio.h>

/* What the shell suggests for a value or an operand. */
enum completion {
	COMPLETE_NOTHING,
	COMPLETE_FILE,
	COMPLETE_DIRECTORY,
	COMPLETE_TRACE, /* a directory, whose events then complete the patterns on the line */
	COMPLETE_PATTERN,
	COMPLETE_SESSION,
	COMPLETE_PID, /* of a process that sessions reach */
	COMPLETE_ANY_PID,
	COMPLETE_PROCESS_NAME,
	COMPLETE_REPORT_KIND,
	COMPLETE_FORMAT,
	COMPLETE_WEIGHT,
};

struct option_spec {
	const char *name; /* without its dashes */
	char letter; /* or 0 */
	const char *value; /* such as "DIR"; NULL if it takes none */
	const char *help; /* NULL hides the option from help and completion */
	enum completion completion;
	const char *choices; /* fixed values to suggest, between spaces */
};

/* A row of a list that follows the description, such as a kind of report. */
struct term {
	const char *name;
	const char *meaning;
};

/* The row of an option may end after its help. Each list ends with a row of zeros. */
/* clang-format off */
#define OPTION(...) { .name = __VA_ARGS__ }
#define OPTION_HEADING(text) OPTION(NULL, 0, NULL, text)
#define OPTIONS(...) (const struct option_spec[]){ __VA_ARGS__, { 0 } }
#define TERMS(...) (const struct term[]){ __VA_ARGS__, { 0 } }
#define HELP_OPTION OPTION("help", 'h', NULL, "show this text")
/* clang-format on */

/* With PROGRAM_IS_OPERANDS, the options end at the first operand. */
enum program_position { PROGRAM_NONE, PROGRAM_IS_OPERANDS, PROGRAM_AFTER_DASHES };

struct arguments;

struct command_spec {
	const char *name;
	const char *summary; /* for the list of commands */
	const char *usage;
	const char *description;
	const struct term *terms; /* may be NULL */
	const struct option_spec *options;
	const char *notes; /* they follow the options; may be NULL */
	const char *example;

	enum program_position program;
	int max_operands;
	const char *needs; /* says what the first operand is, if there must be one */
	enum completion operand_completion;
	enum completion first_operand_completion; /* suggested as well, for the first only */

	/* If set, `run` is called even for --help or wrong usage, and must answer those itself. */
	bool checks_values_first;
	int (*run)(const struct arguments *arguments); /* returns the exit status */
};

/* The program that writes the man pages links these descriptions without the code that they run. */
#ifdef WITHOUT_COMMAND_CODE
#define CODE(function) NULL
#else
#define CODE(function) function
#endif

#define FOR_EACH_OPTION(option, options)                                                     \
	for (const struct option_spec *option = (options); (option)->name || (option)->help; \
	     (option)++)

/* These return the first row that matches, or NULL. A word is like -o or --output, in full. */
const struct option_spec *option_named(const struct option_spec *options, const char *name);
const struct option_spec *option_for_word(const struct option_spec *options, const char *word);

/* Such as "-o, --output DIR", for the caller to free. */
char *option_label(const struct option_spec *option);

void command_print_help(const struct command_spec *command, FILE *out);

#endif
