/* lttctf save: writes a session's settings to a file. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/message.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/interrupt.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/session/session-file.h"
#include "tools/protocol/protocol.h"

static bool is_not_session_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct buffer text = { 0 };
	bool is_other;

	if (fd < 0)
		return true;
	is_other = read_all(fd, &text, MAX_SESSION_FILE_SIZE) < 0 ||
		   (text.size && !is_session_file(text.data, text.size));
	free(text.data);
	close(fd);
	return is_other;
}

static char *write_file(const char *path, const struct buffer *text)
{
	bool is_stdout = strcmp(path, "-") == 0;
	struct stat status;
	bool exists = !is_stdout && stat(path, &status) == 0;
	char *real = exists ? realpath(path, NULL) : NULL;
	int error = 0;

	if (is_stdout || (exists && !S_ISREG(status.st_mode))) {
		FILE *out = is_stdout ? stdout : fopen(path, "we");

		if (!out || fwrite(text->data, 1, text->size, out) < text->size)
			error = errno;
		if (out && fclose(out) != 0)
			error = errno;
	} else {
		/* Neither signal may leave the temporary file behind. */
		interrupt_defer();
		signal(SIGXFSZ, SIG_IGN);
		error = exists && is_not_session_file(path) ?
				EEXIST :
				-replace_file(AT_FDCWD, real ?: path, text->data, text->size);
	}
	free(real);
	if (error == EEXIST)
		return xformat("%s is no session file, and is left as it is; choose another name",
			       path);
	return error ? xformat("cannot write %s: %s; choose another place", path, strerror(error)) :
		       NULL;
}

static int save(const struct arguments *arguments)
{
	struct connection connection = CONNECTION(DAEMON_IF_SESSIONS);
	struct pairs settings = { 0 };
	struct buffer text = { 0 };
	int status = EXIT_FAILURE;

	if (connection_ask(&connection,
			   request_for("settings", pairs_find(&arguments->options, "session")),
			   &settings)) {
		pairs_remove(&settings, "notice");
		pairs_remove(&settings, "asked-ns");
		session_file_format(&settings, &text);
		status = fail_with(EXIT_FAILURE, write_file(arguments->operands[0], &text));
	} else if (connection.found_no_daemon) {
		say(NO_SESSION_MESSAGE);
	}
	connection_close(&connection, false);
	pairs_free(&settings);
	free(text.data);
	return status;
}

const struct command_spec save_command = {
	.name = "save",
	.summary = "write the session to a file",
	.usage = "lttctf save FILE [OPTION]...",
	.description =
		"Writes the session's options, rules and tracked processes to a text file, which you may edit\n"
		"and `lttctf load`. A FILE of - is standard output. Only an earlier session file is replaced.",
	.options = OPTIONS(SESSION_OPTION, HELP_OPTION),
	.example = "lttctf save web.session",
	.max_operands = 1,
	.operand_completion = COMPLETE_FILE,
	.needs = "a file to write, as in `lttctf save web.session`",
	.run = CODE(save),
};
