#include "tools/sessiond/session.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "liblttctf/rules.h"
#include "liblttctf/sys.h"
#include "tools/common/alloc.h"
#include "tools/ctf/codec.h"

#define FEWEST_SUB_BUFFERS 4

/* The slack keeps a sub-buffer, less its own records, above an eighth of any buffer size. */
static void choose_geometry(struct lttctf_session_settings *settings, uint64_t buffer_size)
{
	uint32_t size = LTTCTF_MAX_SUB_BUFFER_SIZE;

	while ((uint64_t)size * FEWEST_SUB_BUFFERS > buffer_size + LTTCTF_MIN_SUB_BUFFER_SIZE)
		size /= 2;
	settings->sub_buffer_size = size;
	settings->sub_buffer_count = lttctf_round_up(buffer_size, size) / size;
}

static enum lttctf_clock choose_clock(struct session *session)
{
	enum clock_choice choice = session->options->clock;

	if (choice != CLOCK_CHOICE_MONOTONIC && cycles_are_trusted())
		return LTTCTF_CLOCK_CYCLES;
	if (choice == CLOCK_CHOICE_CYCLES)
		tally_add_notice(
			&session->tally, 0,
			xstrdup("the kernel does not rely on this machine's cycle counter, "
				"so --clock monotonic was used"));
	return LTTCTF_CLOCK_MONOTONIC;
}

static void add_rule(struct session *session, const struct pattern *pattern, bool was_typed)
{
	const char *glob = pattern_glob(pattern);

	session->rules[session->rule_count++] = (struct session_rule){
		.rule = {
			.size = sizeof(struct lttctf_rule) + strlen(glob),
			.glob_length = strlen(glob),
			.session = session->index,
			.action = pattern->excludes ? LTTCTF_RULE_EXCLUDE : LTTCTF_RULE_INCLUDE,
			.group = pattern->group,
			.wants_stacks = session->options->stacks,
		},
		.glob = glob,
		.unmatched_pattern = was_typed && !pattern->excludes ? pattern->text : NULL,
	};
}

static void add_rules(struct session *session, bool exclusions)
{
	const struct pattern_list *patterns = &session->options->patterns;

	for (size_t i = 0; i < patterns->count; i++) {
		if (patterns->items[i].excludes == exclusions)
			add_rule(session, &patterns->items[i], !patterns->items[i].is_implied);
	}
}

/* Exclusions come last, so that they win wherever they were typed. */
static void compile_rules(struct session *session)
{
	static const struct pattern everything = { .text = "*" };

	session->rules = xcalloc(session->options->patterns.count + 1, sizeof(*session->rules));
	add_rules(session, false);
	if (!session->rule_count)
		add_rule(session, &everything, false);
	add_rules(session, true);
}

struct session *session_create(const struct session_options *options, unsigned int index,
			       char **error)
{
	struct session *session;
	int output;

	*error = options->output ? session_options_check(options) :
				   xstrdup("the session has no output directory");
	if (!options->output || *error)
		return NULL;
	if (ctf_codec_prepare(&options->packets)) {
		*error = xstrdup(ctf_codec_prepare(&options->packets));
		return NULL;
	}
	output = open(options->output, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (output < 0) {
		*error = xformat("cannot open %s: %s", options->output, strerror(errno));
		return NULL;
	}

	session = xcalloc(1, sizeof(*session));
	session->options = options;
	session->index = index;
	session->output = output;
	gethostname(session->hostname, sizeof(session->hostname) - 1);
	/* Unlike a counter, this cannot repeat the id that an earlier daemon gave. */
	session->settings.id = lttctf_monotonic_ns();
	session->settings.on_full = options->on_full;
	session->settings.stack_depth = options->stack_depth;
	session->settings.clock = choose_clock(session);
	choose_geometry(&session->settings, options->buffer_size);
	compile_rules(session);
	calibration_start(&session->calibration, session->settings.clock);
	return session;
}

void session_free(struct session *session)
{
	close(session->output);
	escapes_free(&session->escapes);
	tally_free(&session->tally);
	free(session->rules);
	free(session);
}

bool session_has_unmatched_patterns(const struct session *session)
{
	for (size_t i = 0; i < session->rule_count; i++) {
		if (session->rules[i].unmatched_pattern)
			return true;
	}
	return false;
}

void session_note_event(struct session *session, const struct lttctf_descriptor *event)
{
	for (size_t i = 0; i < session->rule_count; i++) {
		struct session_rule *rule = &session->rules[i];

		if (rule->unmatched_pattern && lttctf_rule_matches(&rule->rule, rule->glob, event))
			rule->unmatched_pattern = NULL;
	}
}
