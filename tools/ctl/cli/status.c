#include "tools/ctl/cli/status.h"

#include <errno.h>

#include "tools/common/message.h"

int fail_with(int status, char *message)
{
	if (!message)
		return 0;
	say("%s", message);
	free(message);
	return status;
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

int print_and_free(struct buffer *text)
{
	int status;

	if (text->size)
		fwrite(text->data, 1, text->size, stdout);
	status = flush_output();
	free(text->data);
	return status;
}
