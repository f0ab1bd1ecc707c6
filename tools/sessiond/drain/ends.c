#include "tools/sessiond/drain/ends.h"

#include <sys/wait.h>

#include "tools/sessiond/session/facts.h"

static const char *state_of(const struct exit_watch *watch, int64_t *number)
{
	if (!watch->has_ended)
		return "running";
	if (watch->status < 0)
		return "ended";
	*number = WIFSIGNALED(watch->status) ? WTERMSIG(watch->status) : WEXITSTATUS(watch->status);
	return WIFSIGNALED(watch->status) ? "killed" : "exited";
}

static void add_end(struct buffer *out, const struct trace_map *traces, uint32_t key,
		    struct producer *producer)
{
	struct exit_watch *watch = producer->exit_watch;
	int64_t number = 0;
	const char *state;
	int64_t time = 0;
	char *image_id;

	exit_watch_update(watch, traces->file, buffer_file_has_no_writer(traces->file));
	if (!watch->has_ended && !watch->alive_ns)
		return;
	if (watch->alive_ns)
		time = facts_time(traces->session, traces->store,
				  lttctf_monotonic_ns() - watch->alive_ns);
	producer_read_title(producer);
	state = state_of(watch, &number);
	image_id = trace_image_id(traces->file, key);
	ctf_fact_add(out, "process", *producer->title ? "snnsns" : "snnsn", image_id,
		     (int64_t)watch->pid, time, state, number, producer->title);
	free(image_id);
}

/* A child of vfork() has no producer, and needs none: it soon executes a program or exits. */
static struct producer *producer_of(struct producer *producers, int32_t pid)
{
	while (producers && producers->pid != pid)
		producers = producers->next;
	return producers;
}

void ends_store(struct trace_map *traces, struct producer *producers, enum ends_wanted wanted)
{
	struct producer *producer = producer_of(producers, traces->file->header.pid);
	struct buffer lines = { 0 };

	/* Its traces may be from an earlier daemon. */
	if (producer && wanted == ENDS_OF_ALL && !trace_map_find_image(traces, 0))
		add_end(&lines, traces, 0, producer);
	FOR_EACH_IMAGE(image, traces) {
		producer = producer_of(producers, image->process.pid);
		if (producer && (image->trace || wanted == ENDS_OF_ALL))
			add_end(image->trace ? &image->trace->facts : &lines, traces,
				image->process.process_key, producer);
	}
	if (lines.size)
		facts_store_in_folder(traces->session, traces->store, &lines);
}
