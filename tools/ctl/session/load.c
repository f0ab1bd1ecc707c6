/* lttctf load: creates a session from a file. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/session/create.h"
#include "tools/ctl/session/session-file.h"

static char *read_settings(const char *path, struct pairs *settings)
{
	int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct buffer text = { 0 };
	int error = fd < 0 ? errno : -read_all(fd, &text, MAX_SESSION_FILE_SIZE);
	char *message;

	if (error == EFBIG)
		message = xformat("%s is too large for a session file; the limit is %s", path,
				  format_size(MAX_SESSION_FILE_SIZE).text);
	else if (error)
		message = xformat("cannot read %s: %s; give a file that `lttctf save` wrote", path,
				  strerror(error));
	else
		message = session_file_parse(path, text.data, text.size, settings);
	if (fd >= 0)
		close(fd);
	free(text.data);
	return message;
}

static void apply_options(struct pairs *settings, const struct pairs *options)
{
	if (pairs_find(options, "session"))
		pairs_add(settings, "name", pairs_find(options, "session"));
	if (pairs_find(options, "output")) {
		pairs_remove(settings, "pipe");
		pairs_add(settings, "output", pairs_find(options, "output"));
	} else if (pairs_find(settings, "output")) {
		pairs_adopt(settings, "output",
			    output_dir_first_free(pairs_find(settings, "output")));
	}
}

static int load(const struct arguments *arguments)
{
	struct pairs settings = { 0 };
	int status = fail_with(EXIT_FAILURE, read_settings(arguments->operands[0], &settings));

	if (!status) {
		apply_options(&settings, &arguments->options);
		status = fail_with(EXIT_USAGE, settings_check(&settings, LTTCTF_ON_FULL_DISCARD)) ?:
				 create_session(&settings);
	}
	pairs_free(&settings);
	return status;
}

/* clang-format off */
const struct command_spec load_command = {
	.name = "load",
	.summary = "create a session from such a file",
	.usage = "lttctf load FILE [OPTION]...",
	.description =
		"Creates the session that FILE describes, stopped, as the current one. A FILE of - is standard\n"
		"input. If its directory holds an earlier trace, the session writes to DIR.2, DIR.3 and so on.",
	.options = OPTIONS(
		OPTION("output", 'o', "DIR", "write here instead", COMPLETE_DIRECTORY),
		OPTION("session", 's', "NAME", "give it this name instead", COMPLETE_SESSION),
		HELP_OPTION),
	.example = "lttctf load web.session && lttctf start",
	.max_operands = 1,
	.operand_completion = COMPLETE_FILE,
	.needs = "a file to read, as in `lttctf load web.session`",
	.run = CODE(load),
};
/* clang-format on */
