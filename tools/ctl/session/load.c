/* lttctf load: creates a session from a file. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/session/creation.h"
#include "tools/ctl/session/session-file.h"

static const char help[] =
	"Usage: lttctf load FILE [OPTION]...\n"
	"\n"
	"Creates the session that FILE describes, stopped, as the current one. A FILE of - is standard\n"
	"input. If its directory holds an earlier trace, the session writes to DIR.2, DIR.3 and so on.\n"
	"\n"
	"  -o, --output DIR        write here instead\n"
	"  -s, --session NAME      give it this name instead\n" HELP_HELP "\n"
	"Example:\n"
	"  lttctf load web.session && lttctf start\n";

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
		pairs_give(settings, "output",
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

int command_load(int argc, char **argv)
{
	static const struct syntax syntax = { "load", help, TAKES_SESSION | TAKES_OUTPUT, 1,
					      "a file to read, as in `lttctf load web.session`" };

	return arguments_main(&syntax, load, argc, argv);
}
