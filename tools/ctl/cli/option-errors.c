#include "tools/ctl/cli/option-errors.h"

#include <stdbool.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/nearest.h"

static void find_nearest(struct nearest *nearest, const struct option *options, const char *word)
{
	const char *name = word + strspn(word, "-");
	char *typed = xformat("--%.*s", (int)strcspn(name, "="), name);

	for (const struct option *option = options; option->name; option++) {
		char *real = xformat("--%s", option->name);

		/* The start of several names is nearer to those than to any other. */
		nearest_consider(nearest, strstr(real, typed) ? real : typed, real);
		free(real);
	}
	free(typed);
}

static bool tries_to_attach(const char *command, const char *word)
{
	if (strcmp(command, "record") != 0 && strcmp(command, "run") != 0)
		return false;
	return optopt == 'p' || (!optopt && strncmp(word, "--pid", strlen("--pid")) == 0);
}

char *misuse_describe(const char *command, const struct option *options, int code, char **argv)
{
	char *advice = xformat("see `lttctf %s --help`", command);
	const struct option *option = options;
	struct nearest nearest = { 0 };
	char *problem;

	while (option->name && option->val != optopt)
		option++;
	if (option->name) {
		problem = xformat("--%s %s", option->name,
				  code == ':' ? "needs a value" : "takes no value");
	} else if (tries_to_attach(command, argv[optind - 1])) {
		free(advice);
		return xstrdup(CANNOT_ATTACH);
	} else if (optopt) {
		/* In a long option with one dash, such as -json, optind has yet to move on. */
		const char *word = argv[optind] ?: "";

		problem = xformat("%s has no option -%c", command, optopt);
		if (word[0] == '-' && word[1] == (char)optopt && word[2])
			find_nearest(&nearest, options, word);
	} else {
		problem = xformat("%s has no option %s", command, argv[optind - 1]);
		find_nearest(&nearest, options, argv[optind - 1]);
	}
	problem = nearest_message(&nearest, problem, advice);
	nearest_free(&nearest);
	free(advice);
	return problem;
}
