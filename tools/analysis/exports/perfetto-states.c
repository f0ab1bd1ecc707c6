/* Thread states for Perfetto: one slice for each stretch of running, runnable or blocked. */
#include "tools/analysis/exports/perfetto-tracks.h"

uint64_t perfetto_state_track(struct writer *writer, struct thread *thread)
{
	uint64_t parent = perfetto_thread_track(writer, thread);
	struct track *track = thread->slots[THREAD_TRACK];

	if (!track->state_uuid) {
		perfetto_open_track(writer, &track->state_uuid);
		proto_add_number(writer->out, TRACK_PARENT, parent);
		proto_add_text(writer->out, TRACK_NAME, "state");
		perfetto_close_packet(writer, NULL);
	}
	return track->state_uuid;
}

/* Perfetto colours slices by name, so the name leaves out what varies. */
static const char *name_of(struct writer *writer, const struct thread_period *period)
{
	const struct thread_wait *wait = period->wait;
	const char *name;
	char *text;

	if (!wait)
		return thread_state_name(period->state);
	text = xformat("blocked: %s", wait->call && !wait->address && wait->kind != WAIT_JOIN ?
					      wait->call :
					      wait_kind_name(wait->kind));
	name = analysis_intern(writer->analysis, text);
	free(text);
	return name;
}

static void begin_slice(struct writer *writer, uint64_t track, const struct thread_period *period)
{
	perfetto_open_event(writer, track, SLICE_BEGIN, name_of(writer, period));
	if (period->wait) {
		size_t start = perfetto_open_annotation(writer, "in");

		thread_wait_add_text(&writer->scratch, period->thread, period->wait);
		buffer_add_byte(&writer->scratch, '\0');
		proto_add_text(writer->out, ANNOTATION_STRING, writer->scratch.data);
		writer->scratch.size = 0;
		proto_close(writer->out, start);
		perfetto_add_stack(writer, period->wait->stack);
	}
	if (period->is_approximate)
		perfetto_annotate_number(writer, "approximate", ANNOTATION_UNSIGNED, 1);
	if (period->is_wait_estimated)
		perfetto_annotate_number(writer, "wait_estimated", ANNOTATION_UNSIGNED, 1);
	perfetto_close_packet(writer, &period->begin);
}

static void end_slice(struct writer *writer, struct track *track)
{
	if (!track || !track->period.thread)
		return;
	perfetto_open_event(writer, track->state_uuid, SLICE_END, NULL);
	perfetto_close_packet(writer, &track->period.end);
	track->period.thread = NULL;
}

static void on_period(void *context, const struct thread_period *period)
{
	struct writer *writer = context;
	struct track *track;

	if (!thread_states_of(writer->states, period->thread)->is_selected)
		return;
	perfetto_state_track(writer, period->thread);
	track = period->thread->slots[THREAD_TRACK];
	if (!track->period.thread || track->period.end != period->begin ||
	    track->period.state != period->state || track->period.wait != period->wait) {
		end_slice(writer, track);
		begin_slice(writer, track->state_uuid, period);
	}
	track->period = *period;
}

void perfetto_follow_states(struct writer *writer)
{
	writer->states = thread_states_add(writer->analysis);
	thread_states_listen(writer->states, on_period, writer);
}

void perfetto_end_states(void *writer, struct process *process)
{
	struct thread **thread;

	MAP_FOR_EACH(thread, &process->threads)
		end_slice(writer, (*thread)->slots[THREAD_TRACK]);
}
