#include "tools/ctl/live/held-output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/message.h"
#include "tools/common/quote.h"
#include "tools/common/units.h"

#define KEPT_BYTES (1 << 20)
/* The rest is a margin for a reader, since the program writes on meanwhile. */
#define HELD_BYTES (4 << 20)
#define LINE_BYTES 512
#define RELAY_INTERVAL_MS 20

/* Where the last so many bytes start. */
static off_t start_of_last(int fd, off_t size)
{
	struct stat status = { 0 };

	fstat(fd, &status);
	return MAX(status.st_size - size, 0);
}

static struct buffer read_at(int fd, off_t start, size_t size)
{
	struct buffer text = { 0 };
	long got = pread(fd, buffer_reserve(&text, size), size, start);

	text.size = MAX(got, 0);
	return text;
}

static void pass_on(int reader)
{
	off_t done = lseek(reader, 0, SEEK_CUR);
	off_t start = start_of_last(reader, KEPT_BYTES);
	struct buffer text;

	if (start_of_last(reader, 0) == done)
		return;
	text = read_at(reader, MAX(start, done), KEPT_BYTES);
	lseek(reader, MAX(start, done) + (off_t)text.size, SEEK_SET);
	if (start > done)
		say("%s of the program's output are left out here; to keep all, have it write to a "
		    "file",
		    format_size(start - done).text);
	write_all(STDOUT_FILENO, text.data, text.size);
	free(text.data);
}

static bool has_writers(int reader)
{
	return flock(reader, LOCK_EX | LOCK_NB) < 0;
}

static _Noreturn void relay(const struct held_output *output, pid_t parent)
{
	bool is_last = false;

	setsid();
	close(output->writer);
	while (!is_last) {
		poll(NULL, 0, RELAY_INTERVAL_MS);
		if (getppid() != parent) {
			is_last = !has_writers(output->reader);
			pass_on(output->reader);
		}
		fallocate(output->reader, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  start_of_last(output->reader, HELD_BYTES));
	}
	_exit(EXIT_SUCCESS);
}

bool held_output_open(struct held_output *output)
{
	pid_t parent = getpid();
	char path[32];

	output->reader = memfd_create("lttctf-top", MFD_CLOEXEC);
	if (output->reader < 0)
		return false;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", output->reader);
	output->writer = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (output->writer < 0 || flock(output->writer, LOCK_SH) < 0)
		return false;
	output->relay = fork();
	if (!output->relay)
		relay(output, parent);
	return output->relay > 0;
}

char *held_output_last_line(const struct held_output *output)
{
	struct buffer text =
		read_at(output->reader, start_of_last(output->reader, LINE_BYTES), LINE_BYTES);
	const char *newline;
	char *line;

	while (text.size && text.data[text.size - 1] == '\n')
		text.size--;
	newline = memrchr(text.data, '\n', text.size);
	text.data[text.size] = '\0';
	line = quote_for_terminal(newline ? newline + 1 : text.data);
	free(text.data);
	return line;
}

void held_output_release(struct held_output *output)
{
	close(output->writer);
	if (!has_writers(output->reader)) {
		kill(output->relay, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(output->relay, NULL, 0));
	}
	pass_on(output->reader);
	close(output->reader);
}
