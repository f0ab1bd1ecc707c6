#include "tools/ctl/record/last-events.h"

#include <fnmatch.h>
#include <signal.h>
#include <unistd.h>

#include "tools/common/listing.h"
#include "tools/common/message.h"
#include "tools/common/packet-options.h"
#include "tools/ctf/read/merge.h"
#include "tools/print/text.h"

#define EVENTS_PER_THREAD 8

/* The count is kept by thread id alone, so that the main thread has one count across an exec. */
static uint64_t *count_of(struct map *counts, const struct ctf_item *item)
{
	if (item->kind != CTF_ITEM_EVENT || image_is_journal(&item->stream->packet.file))
		return NULL;
	return map_get(counts, item->tid);
}

static void print_last(const struct ctf_trace_set *set)
{
	struct selection everything = { 0 };
	struct stack_texts stacks = { 0 };
	struct text_printer printer;
	struct lines lines = { 0 };
	const struct ctf_item *item;
	struct ctf_merge merge;
	struct map counts = { 0 };
	uint64_t *left;

	ctf_merge_start(&merge, set, CTF_ALL_TIME);
	while ((item = ctf_merge_next(&merge))) {
		if ((left = count_of(&counts, item)))
			++*left;
	}
	ctf_merge_free(&merge);
	text_printer_start(&printer, &lines, &everything, set, false);
	printer.stacks = &stacks;
	ctf_merge_start(&merge, set, CTF_ALL_TIME);
	while ((item = ctf_merge_next(&merge))) {
		if ((left = count_of(&counts, item)) && (*left)-- <= EVENTS_PER_THREAD)
			text_print(&printer, item);
	}
	text_printer_finish(&printer);
	lines_finish(&lines);
	stack_texts_finish(&stacks);
	ctf_merge_free(&merge);
	selection_free(&everything);
	map_free(&counts);
}

static void add_traces_of(struct ctf_trace_set *set, const char *output, unsigned long pid)
{
	/* With the dot, since the user's directory may be a symbolic link. */
	char *inside = xformat("%s/.", output);
	struct listing traces = listing_open(AT_FDCWD, inside);
	char *pattern = xformat("*-%lu?(.+([0-9]))", pid);

	for (int i = 0; i < traces.count; i++) {
		char *path = xformat("%s/%s", output, listing_name(&traces, i));

		if (fnmatch(pattern, listing_name(&traces, i), FNM_EXTMATCH) == 0)
			free(ctf_trace_set_add(set, path));
		free(path);
	}
	free(pattern);
	free(inside);
	listing_close(&traces);
}

static void show_process(const struct pairs *reply, const char *program, unsigned long pid,
			 int signal_number)
{
	const char *key_file = pairs_find(reply, "key-file");
	struct packet_options key = { 0 };
	struct ctf_trace_set set = { .key = key_file ? key.key : NULL };

	if (is_ordinary_end(signal_number))
		return;
	if (key_file)
		free(packet_options_read_key(&key, key_file));
	add_traces_of(&set, pairs_find(reply, "output"), pid);
	if (signal_number)
		say("%s (pid %lu) died of SIG%s; the last events of each thread:", program, pid,
		    sigabbrev_np(signal_number) ?: "RT");
	else
		say("%s (pid %lu) ended without exiting; the last events of each thread:", program,
		    pid);
	print_last(&set);
	ctf_trace_set_free(&set);
}

void last_events_show(const struct pairs *reply, const char *program, const struct outcome *outcome)
{
	/* The printer writes to standard output, which was the program's and is done with. */
	if (!pairs_number(reply, "is-flight") || !pairs_find(reply, "output") ||
	    dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return;
	FOR_EACH_PAIR(pair, reply) {
		struct pairs crash = pairs_section(reply, pair);

		if (pair_is(pair, "crash") &&
		    pairs_number(&crash, "crash") != (uint64_t)outcome->pid)
			show_process(reply, pairs_find(&crash, "crash-program"),
				     pairs_number(&crash, "crash"),
				     (int)pairs_number(&crash, "crash-signal"));
	}
	if (outcome->signal_number)
		show_process(reply, program, outcome->pid, outcome->signal_number);
}
