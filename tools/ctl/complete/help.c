#include "tools/ctl/complete/help.h"

#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/io.h"

#define LONGEST_HELP 65536
#define FLAG_COLUMN 6

static char *capture(const struct command *command)
{
	struct buffer text = { 0 };
	int ends[2];

	if (pipe(ends) == 0) {
		pid_t child = fork();

		if (!child) {
			dup2(ends[1], STDOUT_FILENO);
			_exit(command->run(2, (char *[]){ (char *)command->name, "--help", NULL }));
		}
		close(ends[1]);
		read_all(ends[0], &text, LONGEST_HELP);
		close(ends[0]);
		if (child > 0)
			waitpid(child, NULL, 0);
	}
	buffer_add_byte(&text, '\0');
	return text.data;
}

/* As in "  -o, --output DIR  where": one space comes before a value, and two before the meaning. */
static void take_line(struct help *help, const char *line)
{
	struct help_option option = { 0 };
	const char *rest;

	if (strlen(line) <= FLAG_COLUMN || line[0] != ' ' ||
	    strncmp(line + FLAG_COLUMN, "--", 2) != 0)
		return;
	if (line[2] == '-')
		option.letter = line[3];
	sscanf(line + FLAG_COLUMN, "%31s", option.flag);
	rest = line + FLAG_COLUMN + strlen(option.flag);
	if (rest[0] == ' ' && rest[1] != ' ')
		sscanf(rest, "%31s", option.value);
	help->options = xgrow(help->options, &help->capacity, help->count + 1, sizeof(option));
	help->options[help->count++] = option;
}

struct help help_read(const struct command *command)
{
	struct help help = { .usage = capture(command) };
	char *rest = strstr(help.usage, "\n\n");

	if (rest)
		*rest++ = '\0';
	while (rest)
		take_line(&help, strsep(&rest, "\n"));
	return help;
}

void help_free(struct help *help)
{
	free(help->usage);
	free(help->options);
}

const struct help_option *help_find(const struct help *help, const char *word)
{
	size_t length = strcspn(word, "=");

	for (size_t i = 0; word[0] == '-' && i < help->count; i++) {
		const struct help_option *option = &help->options[i];

		if (option->letter && word[1] == option->letter && !word[2])
			return option;
		if (strncmp(word, option->flag, length) == 0 && !option->flag[length])
			return option;
	}
	return NULL;
}
