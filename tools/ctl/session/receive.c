/* lttctf receive: stores the stream that --pipe sends. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/interrupt.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/session/receiver.h"

/* Input with no frame in its first so many bytes is not a session. */
#define MAX_LEADING_DAMAGE ((uint64_t)2 << 20)

/* No signal may leave half a packet in a file. */
static void store_frames(struct receiver *receiver, struct frame_reader *reader)
{
	struct frame_head head;
	const char *body;
	sigset_t all;
	sigset_t old_mask;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old_mask);
	while ((body = frame_next(reader, &head)))
		receiver_add_frame(receiver, &head, body);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
}

static void receive_all(struct receiver *receiver, struct frame_reader *reader)
{
	while (interrupt_await_input(STDIN_FILENO) && frame_reader_fill(reader, STDIN_FILENO)) {
		store_frames(receiver, reader);
		if (!receiver->next_serial && reader->damaged_bytes > MAX_LEADING_DAMAGE)
			return;
	}
	while (frame_skip_byte(reader))
		store_frames(receiver, reader);
}

static char *describe_problem(const struct receiver *receiver, const struct frame_reader *reader)
{
	uint64_t missing = receiver->missing_frames + receiver->unusable_frames;

	if (reader->unknown_version)
		return xformat(
			"the stream is of format %u, which this lttctf does not read; install the "
			"sender's version here",
			reader->unknown_version);
	if (!receiver->next_serial && interrupt_is_pending())
		return xstrdup("interrupted before any of a session had arrived");
	if (!receiver->next_serial)
		return xstrdup(
			"standard input held no session; give `lttctf receive` as the end of a "
			"--pipe command");
	if (receiver->error)
		return xformat(
			"part of the trace could not be written: %s; it shows as missing packets",
			strerror(receiver->error));
	if (missing)
		return xformat(
			"%s of the stream's pieces did not arrive whole; the trace is valid, and shows "
			"the gaps as missing packets",
			format_count(missing).text);
	if (!receiver->has_ended || receiver->was_cut)
		return xstrdup(
			"the stream was cut before its end; the trace is valid as far as it goes");
	return NULL;
}

static int receive_into(const struct output_dir *output)
{
	struct receiver receiver = { .directory = open(output->path,
						       O_RDONLY | O_DIRECTORY | O_CLOEXEC) };
	struct frame_reader reader = { 0 };
	int status;

	if (receiver.directory < 0)
		return fail_with(EXIT_FAILURE,
				 xformat("cannot open %s: %s", output->path, strerror(errno)));
	signal(SIGXFSZ, SIG_IGN);
	receive_all(&receiver, &reader);
	if (receiver.next_serial)
		say("received %s %s, %s in %s", format_count(receiver.trace_count).text,
		    plural(receiver.trace_count, "trace", "traces"),
		    format_size(receiver.bytes).text, output->path);
	else
		output_dir_undo(output);
	status = fail_with(EXIT_FAILURE, describe_problem(&receiver, &reader));
	close(receiver.directory);
	receiver_free(&receiver);
	free(reader.input.data);
	return status;
}

static int receive(const struct arguments *arguments)
{
	struct output_dir output = { 0 };
	int status = EXIT_FAILURE;

	if (isatty(STDIN_FILENO))
		return fail_with(
			EXIT_USAGE,
			xstrdup("receive reads a session from a pipe; see `lttctf receive --help`"));
	interrupt_defer();
	if (frame_prepare())
		say("%s", frame_prepare());
	else if (output_dir_prepare_shared(&output, pairs_find(&arguments->options, "output"),
					   "received"))
		status = receive_into(&output);
	free(output.path);
	return status;
}

/* clang-format off */
const struct command_spec receive_command = {
	.name = "receive",
	.summary = "store a session that --pipe sends",
	.usage = "lttctf receive [OPTION]...",
	.description =
		"Reads a session that --pipe sends from standard input, and writes it as a trace. If the stream\n"
		"is cut or has gaps, what arrived is still a valid trace, and the exit status is 1.",
	.options = OPTIONS(
		OPTION("output", 'o', "DIR",
		       "where to write; earlier traces there are kept\n"
		       "(default: lttctf-received-DATE-TIME)", COMPLETE_DIRECTORY),
		HELP_OPTION),
	.example = "lttctf create web --pipe 'ssh host lttctf receive -o web'",
	.run = CODE(receive),
};
/* clang-format on */
