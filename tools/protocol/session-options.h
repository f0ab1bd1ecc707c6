/*
 * What a user chooses about a session. It is made from a list of settings, which the command line,
 * a saved session and the daemon all read by this code.
 */
#ifndef LTTCTF_PROTOCOL_SESSION_OPTIONS_H
#define LTTCTF_PROTOCOL_SESSION_OPTIONS_H

#include "tools/common/packet-options.h"
#include "tools/protocol/rule-list.h"
#include "tools/protocol/track-list.h"

#define DEFAULT_BUFFER_SIZE ((uint64_t)4 << 20)
#define DEFAULT_STACK_DEPTH 128
#define RECORDING_FREQUENCY 999
#define SESSION_FREQUENCY 99
#define MAX_FREQUENCY 10000
#define LONGEST_SESSION_NAME 64

enum clock_choice { CLOCK_CHOICE_BEST, CLOCK_CHOICE_CYCLES, CLOCK_CHOICE_MONOTONIC };

struct session_options {
	struct pairs given; /* all settings but rules and tracking; owns the texts below */
	const char *name;
	const char *output;
	const char *pipe;
	const char *viewer; /* a pipe from which `watch`, `top` or `metrics` reads the session */
	const char *on_rotate;
	const char *directory; /* where those two commands run */
	const char *omission; /* names the processes of -p that were refused */

	uint64_t buffer_size;
	enum lttctf_on_full on_full;
	bool flight;
	bool records_cpu;
	unsigned int stack_depth;
	unsigned int frequency; /* 0 for the default */
	uint64_t data_limit;
	uint64_t sample_bytes; /* or 0 */
	uint64_t scanner; /* names the socket of `record --scan`, or is 0 */
	enum clock_choice clock;
	enum lttctf_syscalls_by syscalls_by;
	struct packet_options packets;
	uint64_t rotate_size;
	uint64_t rotate_every_ns;
	uint64_t keep_size;
	uint64_t snapshot_interval_ns;
	uint64_t snapshot_delay_ns;

	struct rule_list rules;
	struct track_list tracking;
};

/* `on_full` is the policy unless another is chosen. */
void session_options_init(struct session_options *options, enum lttctf_on_full on_full);
void session_options_free(struct session_options *options);

/* `name` is the long option's. These return NULL, or a message for the caller to free. */
char *session_options_set(struct session_options *options, const char *name, const char *value);
char *session_options_set_all(struct session_options *options, const struct pairs *settings);
char *session_options_check(const struct session_options *options);

/* Adds the settings that would make these options. */
void session_options_describe(const struct session_options *options, struct pairs *out);

const char *on_full_name(enum lttctf_on_full on_full);

static inline bool session_options_has_chunks(const struct session_options *options)
{
	return !options->flight && (options->rotate_size || options->rotate_every_ns ||
				    options->keep_size || options->on_rotate);
}

#endif
