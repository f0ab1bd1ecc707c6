#include "tools/print/lines.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define MAX_HELD_BYTES (8 << 20)

struct line_gap {
	size_t offset;
	char *ending; /* NULL while it is open */
};

uint64_t lines_leave_open(struct lines *lines)
{
	lines->gaps = xgrow(lines->gaps, &lines->gap_capacity, lines->gap_count + 1,
			    sizeof(*lines->gaps));
	lines->gaps[lines->gap_count] = (struct line_gap){ .offset = lines->text.size };
	lines->open_count++;
	buffer_add_byte(&lines->text, '\n');
	return lines->first_id + lines->gap_count++;
}

bool lines_complete(struct lines *lines, uint64_t line_id, const char *ending, size_t length)
{
	struct line_gap *gap;

	if (line_id < lines->first_id)
		return false;
	gap = &lines->gaps[line_id - lines->first_id];
	lines->open_count--;
	if (gap->offset + 1 != lines->text.size) {
		gap->ending = must_have(strndup(ending, length));
		lines->ending_bytes += length;
		return true;
	}
	lines->gap_count--;
	lines->text.size--;
	buffer_add(&lines->text, ending, length);
	buffer_add_byte(&lines->text, '\n');
	return true;
}

static void write_out(struct lines *lines, const char *data, size_t size)
{
	while (size && !lines->error) {
		ssize_t written = write(STDOUT_FILENO, data, size);

		if (written >= 0) {
			data += written;
			size -= written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = STDOUT_FILENO, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			lines->error = errno;
		}
	}
}

/* Writes up to the first line that is open beyond `hold_from`. Those before it are given up. */
static void write_until(struct lines *lines, size_t hold_from)
{
	struct buffer joined = { 0 };
	size_t end = lines->text.size;
	size_t done = 0;
	size_t count = 0;

	for (; count < lines->gap_count; count++) {
		struct line_gap *gap = &lines->gaps[count];

		if (!gap->ending && gap->offset >= hold_from) {
			char *newline = memrchr(lines->text.data, '\n', gap->offset);

			end = newline ? newline + 1 - lines->text.data : 0;
			break;
		}
		buffer_add(&joined, lines->text.data + done, gap->offset - done);
		buffer_add_text(&joined, gap->ending ? gap->ending : " <unfinished ...>");
		lines->open_count -= !gap->ending;
		lines->ending_bytes -= gap->ending ? strlen(gap->ending) : 0;
		free(gap->ending);
		done = gap->offset;
	}
	write_out(lines, joined.data, joined.size);
	write_out(lines, lines->text.data + done, end - done);
	free(joined.data);

	lines->text.size -= end;
	memmove(lines->text.data, lines->text.data + end, lines->text.size);
	lines->first_id += count;
	lines->gap_count -= count;
	for (size_t i = 0; i < lines->gap_count; i++)
		lines->gaps[i] = (struct line_gap){ lines->gaps[i + count].offset - end,
						    lines->gaps[i + count].ending };
}

void lines_write_ready(struct lines *lines)
{
	if (!lines->open_count || lines->text.size + lines->ending_bytes >= MAX_HELD_BYTES)
		write_until(lines, lines->text.size / 2);
}

void lines_flush(struct lines *lines)
{
	buffer_reserve(&lines->text, 0);
	write_until(lines, SIZE_MAX);
}

void lines_finish(struct lines *lines)
{
	lines_flush(lines);
	free(lines->text.data);
	free(lines->gaps);
}
