#include "tools/sessiond/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/shared/sys.h"
#include "tools/ctf/codec/codec.h"

#define MIN_SUB_BUFFERS 4
#define PIPE_BACKLOG ((uint64_t)4 << 20)
#define CHUNKS_IN_KEEP 4
#define ID_CHECK_BITS 16

static uint64_t id_of(uint64_t serial)
{
	return serial << ID_CHECK_BITS |
	       serial * UINT64_C(0x9e3779b97f4a7c15) >> (64 - ID_CHECK_BITS);
}

bool is_session_id(uint64_t id)
{
	return id && id == id_of(id >> ID_CHECK_BITS);
}

/* Ids come from the clock, so that they grow from one daemon to the next. Spans rely on that. */
static uint64_t next_id(void)
{
	static uint64_t last;
	uint64_t now = lttctf_monotonic_ns() / 1000;

	last = now > last ? now : last + 1;
	return id_of(last);
}

/* The added slack ensures that an event of an eighth of the buffer fits in a sub-buffer. */
static void choose_geometry(struct lttctf_session_settings *settings, uint64_t buffer_size)
{
	uint32_t size = LTTCTF_MAX_SUB_BUFFER_SIZE;

	while ((uint64_t)size * MIN_SUB_BUFFERS > buffer_size + LTTCTF_MIN_SUB_BUFFER_SIZE)
		size /= 2;
	settings->sub_buffer_size = size;
	settings->sub_buffer_count = lttctf_round_up(buffer_size, size) / size;
}

static enum lttctf_clock choose_clock(struct session *session)
{
	enum clock_choice choice = session->options.clock;

	if (choice != CLOCK_CHOICE_MONOTONIC && cycles_are_trusted())
		return LTTCTF_CLOCK_CYCLES;
	if (choice == CLOCK_CHOICE_CYCLES)
		summary_add_notice(
			&session->summary, 0,
			xstrdup("the kernel does not rely on this machine's cycle counter, "
				"so --clock monotonic was used"));
	return LTTCTF_CLOCK_MONOTONIC;
}

struct session *session_create(const struct pairs *settings, enum session_kind kind, char **error)
{
	struct session *session = xcalloc(1, sizeof(*session));
	struct session_options *options = &session->options;

	session->kind = kind;
	session->store = UNOPENED_STORE;
	session->sender.queue.fd = -1;
	session_options_init(options, session_is_recording(session) ? LTTCTF_ON_FULL_WAIT :
								      LTTCTF_ON_FULL_DISCARD);
	*error = session_options_set_all(options, settings);
	if (!*error && !options->name)
		*error = xstrdup("the session has no name");
	if (!*error && ctf_codec_prepare(&options->packets))
		*error = xstrdup(ctf_codec_prepare(&options->packets));
	if (*error) {
		session_free(session);
		return NULL;
	}
	session->part_kind = options->flight ? PART_SNAPSHOT : PART_CHUNK;
	if (options->keep_size && !options->rotate_size && !options->flight)
		options->rotate_size = options->keep_size / CHUNKS_IN_KEEP;
	gethostname(session->hostname, sizeof(session->hostname) - 1);
	session->settings = (struct lttctf_session_settings){ .on_full = options->on_full,
							      .stack_depth = options->stack_depth,
							      .data_limit = options->data_limit,
							      .is_flight = options->flight,
							      .records_cpu = options->records_cpu };
	session->settings.uses_uprobes = options->rules.uses_uprobes;
	session->settings.frequency = options->frequency		    ?:
					      session_is_recording(session) ? RECORDING_FREQUENCY :
									      SESSION_FREQUENCY;
	session->settings.sample_bytes = options->sample_bytes;
	session->settings.syscalls_by = options->syscalls_by;
	session->settings.scanner = options->scanner;
	session->settings.has_seccomp = options->scanner && prctl(PR_GET_SECCOMP) > 0;
	choose_geometry(&session->settings, options->buffer_size);
	unmatched_rules_update(&session->unmatched, &options->rules);
	return session;
}

void session_attach_state(struct session *session, struct saved_state *saved, unsigned int index,
			  bool is_new)
{
	struct session_state *state = &saved->sessions[index];

	if (is_new) {
		*state = (struct session_state){ .kind = session->kind,
						 .created_ns = lttctf_monotonic_ns() };
		calibration_start(&state->calibration, choose_clock(session));
	}
	session->state = state;
	session->process_count = &saved->process_counts[index];
	session->index = index;
	session->was_resumed = !is_new;
	session->is_closed = state->phase == PHASE_CLOSING;
	session->flight.reports_crashes = state->phase == PHASE_RUNNING;
	session->settings.id = is_new ? next_id() : state->id;
	session->settings.clock = state->calibration.clock;
	session->summary.totals = &state->totals;
	session->store.summary = &session->summary;
	session->store.undo = &saved->undo;
	session_begin_chunk(session);
}

void session_open_sender(struct session *session, int fd)
{
	pipe_sender_open(&session->sender, fd,
			 session_is_live(session) ?
				 MIN(session->options.buffer_size, PIPE_BACKLOG) :
				 PIPE_BACKLOG);
	store_open_pipe(&session->store, &session->sender, NULL);
}

static char *open_pipe(struct session *session)
{
	const struct session_options *options = &session->options;
	int ends[2];
	int error;

	if (frame_prepare())
		return xstrdup(frame_prepare());
	error = pipe2(ends, O_CLOEXEC) < 0 ? errno : 0;
	if (!error) {
		session_open_sender(session, ends[1]);
		error = shell_command_start(&session->pipe_command, options->pipe,
					    options->directory, ends[0], NULL);
		close(ends[0]);
	}
	return error ? xformat("cannot start the --pipe command: %s", strerror(error)) : NULL;
}

static char *open_viewer(struct session *session)
{
	const char *path = session->options.viewer;
	struct stat status;
	int fd;

	if (frame_prepare())
		return xstrdup(frame_prepare());
	if (stat(path, &status) < 0 || !S_ISFIFO(status.st_mode))
		return xformat("the daemon finds no pipe at %s; it needs the command's /proc",
			       path);
	fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return xformat("the daemon cannot open %s: %s", path, strerror(errno));
	session_open_sender(session, fd);
	return NULL;
}

char *session_open_store(struct session *session)
{
	const char *output = session->options.output;
	int result;

	if (session->options.viewer)
		return open_viewer(session);
	if (session->options.pipe)
		return open_pipe(session);
	if (!output || output[0] != '/')
		return xstrdup("the session has no output directory");
	result = store_open_directory(&session->store, output);
	if (result < 0)
		return xformat("cannot open %s: %s", output, strerror(-result));
	if (!session_is_snapshot_only(session))
		store_reserve_space(&session->store);
	return NULL;
}

void session_free(struct session *session)
{
	store_close(&session->store);
	send_queue_close(&session->sender.queue);
	shell_command_detach(&session->pipe_command);
	shell_command_detach(&session->rotate_command);
	pairs_free(&session->flight.crashes);
	free(session->flight.causes.data);
	free(session->flight.failure);
	free(session->hold_cause);
	pairs_free(&session->history);
	unmatched_rules_free(&session->unmatched);
	untraced_execs_free(&session->untraced_execs);
	summary_free(&session->summary);
	session_options_free(&session->options);
	free(session);
}

void session_begin_chunk(struct session *session)
{
	uint64_t size = session->options.rotate_size;

	session->chunk_began_ns = lttctf_monotonic_ns();
	session->store.start_time = calibration_now(&session->state->calibration);
	session->store.periods_stored = 0;
	session->store.full_at = size ? session->state->bytes_before_chunk + size : 0;
}

void session_add_ended_process(struct session *session, struct process_status status)
{
	status.has_ended = true;
	session->ended[session->ended_count++ % MAX_ENDED_LISTED] = status;
}

void session_request_snapshot(struct session *session, enum snapshot_cause cause)
{
	session->state->pending_snapshot = session->flight.requested = cause;
}
