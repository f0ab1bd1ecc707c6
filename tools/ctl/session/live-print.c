#include "tools/ctl/session/live-print.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "tools/common/listing.h"
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/status.h"
#include "tools/ctl/session/receiver.h"
#include "tools/ctl/trace/trace-input.h"
#include "tools/print/json-event.h"
#include "tools/print/text.h"
#include "tools/protocol/trace-folder.h"
#include "tools/protocol/user-rundir.h"

struct live_printer {
	const struct live_print_options *options;
	struct receiver receiver;
	struct buffer pending; /* frames since the last pause */
	uint64_t losses_reported;
};

static void format_events(const struct live_print_options *options, const char *path,
			  struct lines *lines)
{
	struct selection selection = { .patterns = options->patterns };
	struct class_cache json_classes = { 0 };
	struct ctf_trace_set set = { 0 };
	struct text_printer printer;
	const struct ctf_item *item;
	struct ctf_merge merge;

	free(ctf_trace_set_add(&set, path));
	text_printer_start(&printer, lines, &selection, &set, terminal_has_colour());
	ctf_merge_start(&merge, &set, CTF_ALL_TIME);
	/* Losses come from the sender's total, since a batch has no earlier count to compare. */
	while ((item = ctf_merge_next(&merge))) {
		if (item->kind == CTF_ITEM_EVENT && !options->wants_json)
			text_print(&printer, item);
		else if (item->kind == CTF_ITEM_EVENT && selection_takes(&selection, item))
			json_add_event(&lines->text, &json_classes, item);
	}
	text_printer_finish(&printer);
	class_cache_free(&json_classes);
	ctf_merge_free(&merge);
	selection.patterns = (struct pattern_list){ 0 };
	selection_free(&selection);
	ctf_trace_set_free(&set);
}

static void store_pending(struct live_printer *live)
{
	struct frame_head head;

	for (size_t at = 0; at < live->pending.size; at += sizeof(head) + head.size) {
		memcpy(&head, live->pending.data + at, sizeof(head));
		receiver_add_frame(&live->receiver, &head, live->pending.data + at + sizeof(head));
	}
	live->pending.size = 0;
}

static void remove_batch(const char *path)
{
	struct listing traces = listing_open(AT_FDCWD, path);

	for (int i = 0; i < traces.count; i++)
		trace_folder_remove(traces.fd, listing_name(&traces, i));
	listing_close(&traces);
	rmdir(path);
}

/* Signals are blocked meanwhile, so that Ctrl-C leaves no files behind. */
static void format_pending(struct live_printer *live, struct lines *lines)
{
	char *path = xformat("%s/watch-XXXXXX", user_rundir_path());
	sigset_t all;
	sigset_t old_mask;
	int directory;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old_mask);
	directory = mkdtemp(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	if (directory >= 0) {
		receiver_change_directory(&live->receiver, directory);
		store_pending(live);
		format_events(live->options, path, lines);
		close(directory);
	} else {
		live->receiver.error = errno;
	}
	remove_batch(path);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
	free(path);
}

/* Returns -1 to go on, or else the exit status. */
static int print_pending(struct live_printer *live)
{
	const struct receiver *receiver = &live->receiver;
	struct lines lines = { 0 };
	uint64_t lost;

	format_pending(live, &lines);
	lines_finish(&lines);
	if (lines.error)
		return output_status(lines.error);
	if (receiver->error) {
		say("cannot keep events in %s to show them: %s; make room there",
		    user_rundir_path(), strerror(receiver->error));
		return EXIT_FAILURE;
	}
	lost = receiver->lost_events - live->losses_reported;
	live->losses_reported = receiver->lost_events;
	if (lost)
		say("%s %s too fast to be shown; a session's trace is not affected",
		    format_count(lost).text, plural(lost, "event came", "events came"));
	return receiver->has_ended ? EXIT_SUCCESS : -1;
}

int live_print_run(struct connection *connection, const struct live_print_options *options)
{
	struct live_printer live = { .options = options };
	struct frame_reader reader = { 0 };
	struct frame_head head;
	const char *body;
	int status = -1;

	while (status < 0 && connection_await_input(connection) &&
	       frame_reader_fill(&reader, connection->socket)) {
		while (status < 0 && (body = frame_next(&reader, &head))) {
			if (head.kind == FRAME_PACKET && head.stream == FRAME_STREAM_OF_JOURNAL)
				continue;
			buffer_add(&live.pending, &head, sizeof(head));
			buffer_add(&live.pending, body, head.size);
			if (head.kind == FRAME_PAUSE || head.kind == FRAME_END)
				status = print_pending(&live);
		}
	}
	if (status < 0 && !connection->gave_up_waiting)
		say("the daemon has ended, or gave up waiting for this watcher; run `lttctf watch` again");
	receiver_free(&live.receiver);
	free(live.pending.data);
	free(reader.input.data);
	return status < 0 ? EXIT_FAILURE : status;
}
