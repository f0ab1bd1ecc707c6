/* The subcommands, in the order of --help and the man page. Each defines NAME_command. */
#ifndef LTTCTF_CTL_COMMANDS_H
#define LTTCTF_CTL_COMMANDS_H

#include "tools/common/command-spec.h"

/* clang-format off */
#define ALL_COMMANDS(X) \
	X(record) X(run) X(attach) X(detach) \
	X(create) X(enable) X(disable) X(track) X(untrack) X(start) X(stop) X(status) \
	X(snapshot) X(rotate) X(clear) X(save) X(load) X(destroy) X(shutdown) X(receive) X(recover) \
	X(list) X(watch) X(top) X(metrics) \
	X(print) X(report) X(export) X(view) X(check) X(repair) X(convert)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const struct command_spec name##_command;
#define COMMAND_ADDRESS(name) &name##_command,

ALL_COMMANDS(DECLARE_COMMAND)

static const struct command_spec *const commands[] = { ALL_COMMANDS(COMMAND_ADDRESS) };

#endif
