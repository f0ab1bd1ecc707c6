#include "tools/sessiond/control/retention.h"

#include <inttypes.h>

#include "tools/sessiond/session/parts.h"

struct news {
	struct session *session;
	char *text;
};

static void add_notice(void *context)
{
	struct news *news = context;

	tally_add_notice(&news->session->tally, UINT64_MAX, news->text);
}

static void tell(struct collector *collector, struct session *session, char *text)
{
	collector_run(collector, add_notice, &(struct news){ session, text });
}

static void reap_pipe(struct collector *collector, struct session *session)
{
	char *complaint = NULL;

	if (!command_reap(&session->pipe, &complaint) || (!complaint && session->is_closed))
		return;
	session->pipe_has_failed = true;
	tell(collector, session,
	     xformat("the --pipe command %s; what it had not passed on is missing, and later events "
		     "count as lost",
		     complaint ?: "ended before the session"));
	free(complaint);
}

static void fail_part(struct collector *collector, struct session *session, const char *complaint)
{
	tell(collector, session,
	     xformat("the --on-rotate command %s for %s %" PRIu64 "; ship that one by hand",
		     complaint, part_kind_name(session->part_kind),
		     session->state->parts_shipped + 1));
}

static void start_hook(struct collector *collector, struct session *session)
{
	const struct session_options *options = &session->options;
	char *path =
		options->on_rotate ? part_find(session, session->state->parts_shipped + 1) : NULL;
	int error = path ? command_start(&session->hook, options->on_rotate, options->directory, -1,
					 path) :
			   0;

	if (error) {
		char *complaint = xformat("could not be started (%s)", strerror(error));

		fail_part(collector, session, complaint);
		free(complaint);
	}
	session->state->parts_shipped += !session->hook.pid;
	free(path);
}

static void prune(struct session *session)
{
	const struct session_options *options = &session->options;
	struct session_state *state = session->state;
	/* The chunk that is being written counts too. */
	uint64_t room = options->keep_size - (session->is_closed ? 0 : options->rotate_size);

	if (options->keep_size && session->parts_pruned != state->parts_shipped)
		state->parts_removed += parts_prune(session, room, state->parts_shipped);
	session->parts_pruned = state->parts_shipped;
}

void shipping_tend(struct collector *collector, struct session *session)
{
	struct session_state *state = session->state;
	char *complaint = NULL;

	reap_pipe(collector, session);
	if (command_reap(&session->hook, &complaint)) {
		if (complaint)
			fail_part(collector, session, complaint);
		free(complaint);
		state->parts_shipped++;
	}
	/* Pairs with part_announce(). */
	while (!session->hook.pid && state->parts_shipped < atomic_load(&state->parts_finished))
		start_hook(collector, session);
	prune(session);
}

bool shipping_is_done(const struct session *session)
{
	const struct session_options *options = &session->options;

	return (!options->on_rotate && !options->keep_size) ||
	       session->parts_pruned == session->state->parts_finished;
}
