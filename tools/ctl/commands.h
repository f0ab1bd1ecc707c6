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

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
};

int command_record(int argc, char **argv);
int command_run(int argc, char **argv);
int command_create(int argc, char **argv);
int command_enable(int argc, char **argv);
int command_disable(int argc, char **argv);
int command_track(int argc, char **argv);
int command_untrack(int argc, char **argv);
int command_start(int argc, char **argv);
int command_stop(int argc, char **argv);
int command_status(int argc, char **argv);
int command_watch(int argc, char **argv);
int command_snapshot(int argc, char **argv);
int command_rotate(int argc, char **argv);
int command_clear(int argc, char **argv);
int command_save(int argc, char **argv);
int command_load(int argc, char **argv);
int command_destroy(int argc, char **argv);
int command_shutdown(int argc, char **argv);
int command_receive(int argc, char **argv);
int command_recover(int argc, char **argv);
int command_list(int argc, char **argv);
int command_print(int argc, char **argv);
int command_check(int argc, char **argv);
int command_report(int argc, char **argv);
int command_export(int argc, char **argv);
int command_repair(int argc, char **argv);
int command_convert(int argc, char **argv);

#endif
