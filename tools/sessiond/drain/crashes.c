#include "tools/sessiond/drain/crashes.h"

#define MOST_CRASHES_LISTED 8

static void note_crash(struct family *family, const struct writer *writer, int signal_number)
{
	struct session *session = family->traces.session;
	struct flight *flight = &session->flight;

	if (!session_is_recording(session))
		flight_want(session, SNAPSHOT_OF_CRASH);
	if (flight->crash_count++ >= MOST_CRASHES_LISTED)
		return;
	pairs_add_number(&flight->crashes, "crash", writer->pid);
	pairs_add(&flight->crashes, "crash-program", family->traces.file->header.program);
	pairs_add_number(&flight->crashes, "crash-signal", signal_number > 0 ? signal_number : 0);
}

void flight_look_for_crashes(struct family *family, bool file_is_orphaned, bool is_census)
{
	struct session *session = family->traces.session;

	FOR_EACH_WRITER(writer, family->writers) {
		/* The end of a file's own process shows in the file, unless a child still maps it.
		 */
		bool is_own = writer->pid == family->traces.file->header.pid;
		int signal_number;

		if (writer->is_judged || (is_own && !file_is_orphaned && !is_census))
			continue;
		session->flight.has_new_ending |= file_is_orphaned;
		if (!file_is_orphaned && !fate_has_ended(&writer->fate))
			continue;
		signal_number = writer_crash_signal(writer);
		if (signal_number && session->flight.heeds_crashes)
			note_crash(family, writer, signal_number);
		writer_close_case(writer);
	}
}
