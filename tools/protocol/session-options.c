#include "tools/protocol/session-options.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>
#include <sys/stat.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/nearest.h"
#include "tools/common/units.h"

#define DEFAULT_SNAPSHOT_INTERVAL_NS (10 * LTTCTF_NS_PER_SECOND)
#define SMALLEST_CHUNK ((uint64_t)16 << 10)
#define SHORTEST_CHUNK_NS (100 * LTTCTF_NS_PER_MS)
/* An event of an eighth of the buffer fits, and the other fields need room too. */
#define BUFFER_SIZE_PER_DATA 16
#define LONGEST_TEXT (2 * PATH_MAX)

static const char *const on_full_names[] = {
	[LTTCTF_ON_FULL_DISCARD] = "discard",
	[LTTCTF_ON_FULL_WAIT] = "wait",
	[LTTCTF_ON_FULL_OVERWRITE] = "overwrite",
};

const char *on_full_name(enum lttctf_on_full on_full)
{
	return on_full_names[on_full];
}

void session_options_init(struct session_options *options, enum lttctf_on_full on_full)
{
	*options = (struct session_options){ .buffer_size = DEFAULT_BUFFER_SIZE,
					     .stack_depth = DEFAULT_STACK_DEPTH,
					     .snapshot_interval_ns = DEFAULT_SNAPSHOT_INTERVAL_NS,
					     .on_full = on_full };
}

void session_options_free(struct session_options *options)
{
	pairs_free(&options->given);
	rule_list_free(&options->rules);
	track_list_free(&options->tracking);
}

static char *set_name(struct session_options *options, const char *value)
{
	size_t length = 0;

	while (isalnum((unsigned char)value[length]) ||
	       (value[length] && strchr(length ? "_-." : "_", value[length])))
		length++;
	options->name = value;
	if (length && !value[length] && length <= LONGEST_SESSION_NAME)
		return NULL;
	return xformat("a session cannot be named \"%.100s\"; use up to %d letters, digits, "
		       "underscores, and after the first also dots and hyphens",
		       value, LONGEST_SESSION_NAME);
}

static char *set_text(const char **text, const char *value, const char *what, const char *option)
{
	*text = value;
	if (strlen(value) > LONGEST_TEXT)
		return xformat("%s is too long; the limit is %d bytes", what, LONGEST_TEXT);
	return *value ? NULL : xformat("%s is empty; give one after %s", what, option);
}

static char *set_output(struct session_options *options, const char *value)
{
	return set_text(&options->output, value, "the output directory's name", "-o");
}

static char *set_pipe(struct session_options *options, const char *value)
{
	return set_text(&options->pipe, value, "the command", "--pipe");
}

static char *set_viewer(struct session_options *options, const char *value)
{
	return set_text(&options->viewer, value, "the pipe's name", "viewer");
}

static char *set_on_rotate(struct session_options *options, const char *value)
{
	return set_text(&options->on_rotate, value, "the command", "--on-rotate");
}

static char *set_directory(struct session_options *options, const char *value)
{
	return set_text(&options->directory, value, "the directory's name", "directory =");
}

static char *set_omission(struct session_options *options, const char *value)
{
	return set_text(&options->omission, value, "the text", "omission =");
}

static char *set_size(uint64_t *size, const char *option, const char *value, uint64_t least,
		      uint64_t most)
{
	if (!parse_size(value, size))
		return xformat("--%s cannot be \"%s\"; give a size such as 512K or 4M", option,
			       value);
	if (*size < least || *size > most)
		return xformat("--%s %s is out of range; give a size from %s to %s", option, value,
			       format_size(least).text, format_size(most).text);
	return NULL;
}

static char *set_buffer_size(struct session_options *options, const char *value)
{
	return set_size(&options->buffer_size, "buffer-size", value, LTTCTF_MIN_BUFFER_SIZE,
			LTTCTF_MAX_BUFFER_SIZE);
}

static char *set_rotate_size(struct session_options *options, const char *value)
{
	return set_size(&options->rotate_size, "rotate-size", value, SMALLEST_CHUNK, INT64_MAX);
}

static char *set_keep(struct session_options *options, const char *value)
{
	return set_size(&options->keep_size, "keep", value, SMALLEST_CHUNK, INT64_MAX);
}

static char *set_rotate_every(struct session_options *options, const char *value)
{
	if (parse_duration(value, &options->rotate_every_ns) &&
	    options->rotate_every_ns >= SHORTEST_CHUNK_NS)
		return NULL;
	return xformat(
		"--rotate-every cannot be \"%s\"; give a time of 100ms or more, such as 10min",
		value);
}

static char *set_snapshot_delay(struct session_options *options, const char *value)
{
	if (parse_duration(value, &options->snapshot_delay_ns))
		return NULL;
	return xformat("--snapshot-delay cannot be \"%s\"; give a time such as 2s", value);
}

static char *set_snapshot_interval(struct session_options *options, const char *value)
{
	if (parse_duration(value, &options->snapshot_interval_ns))
		return NULL;
	return xformat("--snapshot-interval cannot be \"%s\"; give a time such as 30s", value);
}

static char *set_on_full(struct session_options *options, const char *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(on_full_names); i++) {
		if (strcasecmp(value, on_full_names[i]) == 0) {
			options->on_full = i;
			return NULL;
		}
	}
	return xformat("--on-full cannot be \"%s\"; choose wait, discard or overwrite", value);
}

static char *set_flight(struct session_options *options, const char *value)
{
	char *error = parse_switch("flight", value, &options->flight);

	if (options->flight && !pairs_find(&options->given, "on-full"))
		options->on_full = LTTCTF_ON_FULL_OVERWRITE;
	return error;
}

static char *set_clock(struct session_options *options, const char *value)
{
	if (strcasecmp(value, "cycles") == 0)
		options->clock = CLOCK_CHOICE_CYCLES;
	else if (strcasecmp(value, "monotonic") == 0)
		options->clock = CLOCK_CHOICE_MONOTONIC;
	else
		return xformat("--clock cannot be \"%s\"; choose cycles or monotonic", value);
	return NULL;
}

static char *set_context(struct session_options *options, const char *value)
{
	options->records_cpu = strcasecmp(value, "cpu") == 0;
	if (options->records_cpu)
		return NULL;
	return xformat(
		"--context cannot be \"%s\"; choose cpu, since the process and the thread are "
		"always recorded",
		value);
}

static char *set_stack_depth(struct session_options *options, const char *value)
{
	uint64_t depth;

	if (!parse_count(value, LTTCTF_MAX_STACK_DEPTH, &depth) || !depth)
		return xformat("--stack-depth cannot be \"%s\"; give a number from 1 to %d", value,
			       LTTCTF_MAX_STACK_DEPTH);
	options->stack_depth = depth;
	return NULL;
}

static char *set_frequency(struct session_options *options, const char *value)
{
	uint64_t frequency;

	if (!parse_count(value, MAX_FREQUENCY, &frequency) || !frequency)
		return xformat("--frequency cannot be \"%s\"; give a number from 1 to %d", value,
			       MAX_FREQUENCY);
	options->frequency = frequency;
	return NULL;
}

static char *set_data(struct session_options *options, const char *value)
{
	if (parse_size(value, &options->data_limit) && options->data_limit <= LTTCTF_MAX_DATA)
		return NULL;
	return xformat("--data cannot be \"%s\"; give a number of bytes from 0 to %s", value,
		       format_size(LTTCTF_MAX_DATA).text);
}

static char *set_sample_bytes(struct session_options *options, const char *value)
{
	return set_size(&options->sample_bytes, "sample-bytes", value, 1, LTTCTF_MAX_SAMPLE_BYTES);
}

static char *set_syscalls_by(struct session_options *options, const char *value)
{
	static const char *const names[LTTCTF_SYSCALLS_BY_COUNT] = { "auto", "rewrite", "ebpf",
								     "ptrace", "outside" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcasecmp(value, names[i]) == 0) {
			options->syscalls_by = i;
			return NULL;
		}
	}
	return xformat(
		"--syscalls-by cannot be \"%s\"; choose auto, rewrite, ebpf, ptrace or outside",
		value);
}

static char *set_ctf(struct session_options *options, const char *value)
{
	return packet_options_set_version(&options->packets, value);
}

static char *set_checksum(struct session_options *options, const char *value)
{
	return packet_options_set_checksum(&options->packets, value);
}

static char *set_uprobes(struct session_options *options, const char *value)
{
	return parse_switch("uprobes", value, &options->rules.uses_uprobes);
}

static char *set_scanner(struct session_options *options, const char *value)
{
	if (!parse_count(value, UINT64_MAX, &options->scanner))
		return xstrdup("scanner = is for `lttctf record --scan` to set; leave it out");
	return NULL;
}

static char *set_compression(struct session_options *options, const char *value)
{
	return packet_options_set_compression(&options->packets, value);
}

static char *set_key_file(struct session_options *options, const char *value)
{
	struct stat status;

	/* The command and the daemon each read it. */
	if (stat(value, &status) == 0 && !S_ISREG(status.st_mode))
		return xformat("%s is not a regular file, as a session's key file must be", value);
	return packet_options_read_key(&options->packets, value);
}

static const struct {
	const char *name;
	char *(*set)(struct session_options *options, const char *value);
} setters[] = {
	{ "name", set_name },
	{ "output", set_output },
	{ "pipe", set_pipe },
	{ "directory", set_directory },
	{ "buffer-size", set_buffer_size },
	{ "on-full", set_on_full },
	{ "flight", set_flight },
	{ "snapshot-interval", set_snapshot_interval },
	{ "snapshot-delay", set_snapshot_delay },
	{ "clock", set_clock },
	{ "context", set_context },
	{ "stack-depth", set_stack_depth },
	{ "frequency", set_frequency },
	{ "data", set_data },
	{ "sample-bytes", set_sample_bytes },
	{ "syscalls-by", set_syscalls_by },
	{ "ctf", set_ctf },
	{ "checksum", set_checksum },
	{ "compress", set_compression },
	{ "key-file", set_key_file },
	{ "rotate-size", set_rotate_size },
	{ "rotate-every", set_rotate_every },
	{ "keep", set_keep },
	{ "on-rotate", set_on_rotate },
	{ "uprobes", set_uprobes },
	{ "omission", set_omission },
	{ "scanner", set_scanner },
	{ "viewer", set_viewer },
};

static char *describe_unknown(const char *name)
{
	static const char *const others[] = {
		"enable",     "disable",     "snapshot-on",  "filter",	 "level",
		"sample",     "stacks",	     "longer-than",  "open-for", "track-pid",
		"track-name", "untrack-pid", "untrack-name",
	};
	struct nearest nearest = { 0 };
	char *message;

	for (size_t i = 0; i < ARRAY_SIZE(setters); i++)
		nearest_consider(&nearest, name, setters[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		nearest_consider(&nearest, name, others[i]);
	message = nearest_message(&nearest, xformat("a session has no setting \"%.100s\"", name),
				  "`lttctf save` writes a file to start from");
	nearest_free(&nearest);
	return message;
}

char *session_options_set(struct session_options *options, const char *name, const char *value)
{
	if (is_rule_setting(name))
		return rule_list_set(&options->rules, name, value);
	if (is_track_setting(name))
		return track_list_set(&options->tracking, name, value);
	for (size_t i = 0; i < ARRAY_SIZE(setters); i++) {
		if (strcmp(name, setters[i].name) == 0) {
			pairs_remove(&options->given, name);
			pairs_add(&options->given, name, value);
			return setters[i].set(options, pairs_find(&options->given, name));
		}
	}
	return describe_unknown(name);
}

char *session_options_set_all(struct session_options *options, const struct pairs *settings)
{
	FOR_EACH_PAIR(setting, settings) {
		char *error = session_options_set(options, setting->name, setting->value);

		if (error)
			return error;
	}
	return session_options_check(options);
}

static bool has_trigger(const struct session_options *options)
{
	for (size_t i = 0; i < options->rules.count; i++) {
		if (options->rules.items[i].action == LTTCTF_RULE_TRIGGER)
			return true;
	}
	return false;
}

char *session_options_check(const struct session_options *options)
{
	const char *problem = packet_options_problem(&options->packets);

	if (options->flight && options->on_full != LTTCTF_ON_FULL_OVERWRITE)
		problem = "--flight always overwrites old events; leave out --on-full";
	else if (options->flight && options->scanner)
		problem = "--scan needs every allocation, which --flight overwrites; leave one out";
	else if (!options->flight && has_trigger(options))
		problem = "--snapshot-on is for a flight recorder; give the session --flight";
	else if (options->flight && (options->rotate_size || options->rotate_every_ns))
		problem = "a flight recorder writes snapshots, not chunks; leave out --flight, or "
			  "--rotate-size and --rotate-every";
	else if (options->pipe && options->output)
		problem = "--pipe takes the place of -o; give -o to `lttctf receive`";
	else if (options->pipe && (options->rotate_size || options->rotate_every_ns ||
				   options->keep_size || options->on_rotate))
		problem = "a session with --pipe has no chunks here; leave out --pipe, and ship "
			  "them with --on-rotate";
	else if (options->keep_size && options->keep_size < options->rotate_size)
		problem = "--keep is less than one chunk; raise it, or lower --rotate-size";
	else if (options->data_limit > options->buffer_size / BUFFER_SIZE_PER_DATA)
		problem =
			"--data must be at most a sixteenth of --buffer-size; lower it, or raise that";
	return problem ? xstrdup(problem) : NULL;
}

void session_options_describe(const struct session_options *options, struct pairs *out)
{
	pairs_add_all(out, &options->given);
	for (size_t i = 0; i < options->rules.count; i++)
		rule_describe(&options->rules.items[i], out);
	track_list_describe(&options->tracking, out);
}
