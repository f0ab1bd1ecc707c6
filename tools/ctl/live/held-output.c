#include "tools/ctl/live/held-output.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/message.h"
#include "tools/common/quote.h"
#include "tools/common/units.h"

#define KEPT_BYTES (1 << 20)
#define LINE_BYTES 512

int held_output_open(void)
{
	int fd = memfd_create("lttctf-top", MFD_CLOEXEC);

	fcntl(fd, F_SETFL, O_APPEND);
	return fd;
}

/* Reads the last bytes, and returns how many come before them. */
static off_t read_end(int fd, size_t size, struct buffer *out)
{
	struct stat status = { 0 };
	off_t start;
	long got;

	fstat(fd, &status);
	start = status.st_size > (off_t)size ? status.st_size - (off_t)size : 0;
	got = pread(fd, buffer_reserve(out, size), size, start);
	out->size = got > 0 ? got : 0;
	return start;
}

char *held_output_last_line(int fd)
{
	struct buffer text = { 0 };
	off_t start = read_end(fd, LINE_BYTES, &text);
	const char *newline;
	char *line;

	if (start > KEPT_BYTES)
		fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start - KEPT_BYTES);
	while (text.size && text.data[text.size - 1] == '\n')
		text.size--;
	newline = memrchr(text.data, '\n', text.size);
	text.data[text.size] = '\0';
	line = quote_for_terminal(newline ? newline + 1 : text.data);
	free(text.data);
	return line;
}

void held_output_release(int fd)
{
	struct buffer text = { 0 };
	off_t start = read_end(fd, KEPT_BYTES, &text);

	if (start)
		say("the first %s of the program's output are left out; to keep all, have it write "
		    "to a file",
		    format_size(start).text);
	write_all(STDOUT_FILENO, text.data, text.size);
	free(text.data);
	close(fd);
}
