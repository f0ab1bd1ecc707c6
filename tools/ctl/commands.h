/* The subcommands. Each gets the arguments from its own name on, and returns the exit status. */
#ifndef LTTCTF_CTL_COMMANDS_H
#define LTTCTF_CTL_COMMANDS_H

enum {
	EXIT_USAGE = 2,
	/* Commands that run a program leave the lower statuses to it, as env does. */
	EXIT_OWN_FAILURE = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
	EXIT_SIGNAL_BASE = 128,
};

int command_record(int argc, char **argv);
int command_list(int argc, char **argv);
int command_print(int argc, char **argv);
int command_check(int argc, char **argv);
int command_report(int argc, char **argv);
int command_repair(int argc, char **argv);
int command_convert(int argc, char **argv);

#endif
