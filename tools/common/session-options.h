/* What a user chooses about a session. The command and the daemon read it by the same code. */
#ifndef LTTCTF_COMMON_SESSION_OPTIONS_H
#define LTTCTF_COMMON_SESSION_OPTIONS_H

#include "tools/common/packet-options.h"
#include "tools/common/pattern.h"

#define DEFAULT_BUFFER_SIZE ((uint64_t)4 << 20)
#define DEFAULT_STACK_DEPTH 128

enum clock_choice { CLOCK_CHOICE_BEST, CLOCK_CHOICE_CYCLES, CLOCK_CHOICE_MONOTONIC };

struct session_options {
	char *output;
	struct pattern_list patterns;
	uint64_t buffer_size;
	enum lttctf_on_full on_full;
	bool on_full_was_chosen;
	bool flight;
	bool stacks;
	unsigned int stack_depth;
	enum clock_choice clock;
	struct packet_options packets;
};

void session_options_init(struct session_options *options, enum lttctf_on_full on_full);
void session_options_free(struct session_options *options);

/* `name` is the long option's. These two return NULL, or a message for the caller to free. */
char *session_options_set(struct session_options *options, const char *name, const char *value);
char *session_options_check(const struct session_options *options);

/* Whether the kernel itself relies on the cycle counter. */
bool cycles_are_trusted(void);

#endif
