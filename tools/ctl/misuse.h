/* Explains a command line that getopt_long() has refused. */
#ifndef LTTCTF_CTL_MISUSE_H
#define LTTCTF_CTL_MISUSE_H

#include <getopt.h>

/* `code` is the '?' or ':' that it has just returned for `argv`. The caller frees the message. */
char *misuse_describe(const char *command, const struct option *options, int code, char **argv);

#endif
