/* The command line of `lttctf record`. */
#ifndef LTTCTF_CTL_RECORD_OPTIONS_H
#define LTTCTF_CTL_RECORD_OPTIONS_H

#include "tools/common/session-options.h"
#include "tools/ctl/call/option.h"

struct setting {
	const char *name;
	const char *value;
};

struct record_options {
	struct session_options session;
	/* The same as they were typed, for the daemon. */
	struct setting *settings;
	size_t setting_count;
	bool no_follow;
	char **program;
	struct call_options calls;
};

enum parse_result { OPTIONS_READ, OPTIONS_WRONG, OPTIONS_HELP_SHOWN };

/* Explains what is wrong. Free the options whatever the result. */
enum parse_result record_options_parse(struct record_options *options, int argc, char **argv);
void record_options_free(struct record_options *options);

#endif
