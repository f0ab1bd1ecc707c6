/* Explains a command line that getopt_long() has refused. */
#ifndef LTTCTF_CTL_CLI_OPTION_ERRORS_H
#define LTTCTF_CTL_CLI_OPTION_ERRORS_H

#include <getopt.h>

#define CANNOT_ATTACH                                                                                \
	"lttctf cannot attach to just any process; start it with `lttctf run`, and trace it at any " \
	"time with `lttctf watch` or `lttctf create`"

/* `code` is the '?' or ':' that it has just returned for `argv`. The caller frees the message. */
char *misuse_describe(const char *command, const struct option *options, int code, char **argv);

#endif
