#include "tools/ctl/trace/output-file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/ctl/cli/status.h"

static const char *volatile unfinished_file;

static void remove_and_reraise(int signal_number)
{
	if (unfinished_file)
		unlink(unfinished_file);
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

void output_file_remove_if_interrupted(const struct output_file *output)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

	unfinished_file = output->temporary;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (signal(signals[i], remove_and_reraise) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
}

/* Like a trace, it may hold secrets, so only its owner can read it. */
bool output_file_open(struct output_file *output)
{
	struct stat status;

	output->fd = STDOUT_FILENO;
	if (!output->path || strcmp(output->path, "-") == 0)
		return true;
	if (lstat(output->path, &status) == 0 && !S_ISREG(status.st_mode)) {
		output->fd = open(output->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	} else {
		output->temporary = xformat("%s.XXXXXX", output->path);
		output->fd = mkostemp(output->temporary, O_CLOEXEC);
	}
	if (output->fd >= 0)
		return true;
	say("cannot write %s: %s; choose another place with -o", output->path, strerror(errno));
	free(output->temporary);
	output->temporary = NULL;
	return false;
}

void output_file_discard(struct output_file *output)
{
	if (output->temporary)
		unlink(output->temporary);
	unfinished_file = NULL;
	free(output->temporary);
	output->temporary = NULL;
}

int output_file_close(struct output_file *output, int error)
{
	if (output->fd == STDOUT_FILENO && !output->temporary)
		return output_status(error);
	if (close(output->fd) && !error)
		error = errno;
	if (!error && output->temporary && rename(output->temporary, output->path))
		error = errno;
	output_file_discard(output);
	if (error)
		say("cannot write %s: %s; choose another place with -o", output->path,
		    strerror(error));
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
