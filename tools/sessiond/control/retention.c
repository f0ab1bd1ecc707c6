#include "tools/sessiond/control/retention.h"

#include <inttypes.h>

#include "tools/sessiond/session/parts.h"

struct notice_job {
	struct session *session;
	char *text;
};

static void add_notice(void *context)
{
	struct notice_job *job = context;

	summary_add_notice(&job->session->summary, UINT64_MAX, job->text);
}

static void post_notice(struct collector *collector, struct session *session, char *text)
{
	collector_run(collector, add_notice, &(struct notice_job){ session, text });
}

static void reap_pipe(struct collector *collector, struct session *session)
{
	char *failure = NULL;

	if (!shell_command_reap(&session->pipe_command, &failure) ||
	    (!failure && session->is_closed))
		return;
	session->pipe_has_failed = true;
	post_notice(
		collector, session,
		xformat("the --pipe command %s; what it had not passed on is missing, and later events "
			"count as lost",
			failure ?: "ended before the session"));
	free(failure);
}

static void report_rotate_failure(struct collector *collector, struct session *session,
				  const char *failure)
{
	post_notice(collector, session,
		    xformat("the --on-rotate command %s for %s %" PRIu64 "; ship that one by hand",
			    failure, part_kind_name(session->part_kind),
			    session->state->parts_handled + 1));
}

static void start_rotate_command(struct collector *collector, struct session *session)
{
	const struct session_options *options = &session->options;
	char *path =
		options->on_rotate ? part_find(session, session->state->parts_handled + 1) : NULL;
	int error = path ? shell_command_start(&session->rotate_command, options->on_rotate,
					       options->directory, -1, path) :
			   0;

	if (error) {
		char *failure = xformat("could not be started (%s)", strerror(error));

		report_rotate_failure(collector, session, failure);
		free(failure);
	}
	session->state->parts_handled += !session->rotate_command.pid;
	free(path);
}

static void prune(struct session *session)
{
	const struct session_options *options = &session->options;
	struct session_state *state = session->state;
	/* The chunk that is being written counts too. */
	uint64_t room = options->keep_size - (session->is_closed ? 0 : options->rotate_size);

	if (options->keep_size && session->parts_pruned != state->parts_handled)
		state->parts_removed += parts_prune(session, room, state->parts_handled);
	session->parts_pruned = state->parts_handled;
}

void retention_poll(struct collector *collector, struct session *session)
{
	struct session_state *state = session->state;
	char *failure = NULL;

	reap_pipe(collector, session);
	if (shell_command_reap(&session->rotate_command, &failure)) {
		if (failure)
			report_rotate_failure(collector, session, failure);
		free(failure);
		state->parts_handled++;
	}
	/* Pairs with part_mark_finished(). */
	while (!session->rotate_command.pid &&
	       state->parts_handled < atomic_load(&state->parts_finished))
		start_rotate_command(collector, session);
	prune(session);
}

bool retention_is_done(const struct session *session)
{
	const struct session_options *options = &session->options;

	return (!options->on_rotate && !options->keep_size) ||
	       session->parts_pruned == session->state->parts_finished;
}
