/* The command lines of the commands that run programs and sessions, which share their options. */
#ifndef LTTCTF_CTL_CLI_ARGUMENTS_H
#define LTTCTF_CTL_CLI_ARGUMENTS_H

#include "tools/common/pairs.h"

enum option_set {
	TAKES_SESSION = 1 << 0,
	TAKES_OUTPUT = 1 << 1,
	TAKES_SETUP = 1 << 2,
	TAKES_EVENTS = 1 << 3,
	TAKES_QUALIFIERS = 1 << 4,
	TAKES_SHIM_OPTIONS = 1 << 5,
	TAKES_CALLS = 1 << 6,
	TAKES_FOR = 1 << 7,
	TAKES_JSON = 1 << 8,
	TAKES_PID = 1 << 9,
	TAKES_NAME = 1 << 10,
	TAKES_ALL = 1 << 11,
};

/* clang-format off */
#define SESSION_HELP \
	"  -s, --session NAME      act on this session rather than the current one\n"
#define QUALIFIERS_HELP \
	"      --filter EXPR       only events for which this holds, as in 'ms > 100 && $tid != 7'\n" \
	"      --level LEVEL       only events this severe: emerg, alert, crit, err, warning, notice,\n" \
	"                          info or debug\n" \
	"      --sample 1/N        only the first of every N, counted for each event and thread\n" \
	"      --stacks            add a call stack to each event\n" \
	"      --snapshot-on PATTERN  with --flight, take a snapshot when such an event happens;\n" \
	"                          a --filter or --longer-than after this applies to it\n" \
	"      --longer-than TIME  at the end of a span that took longer, as in 250ms\n"
#define SETUP_HELP \
	"      --buffer-size SIZE  for each thread, from 4K to 1G (default: 4M)\n" \
	"      --flight            keep each thread's latest events in memory, until a snapshot\n" \
	"      --snapshot-interval TIME  the least time between triggered snapshots (default: 10s)\n" \
	"      --clock CLOCK       cycles (default where the kernel uses them) or monotonic\n" \
	"      --context cpu       record which CPU each event happened on\n" \
	"      --stack-depth N     the most frames of a stack (default: 128, at most 1024)\n" \
	"      --checksum KIND     give each packet a checksum: crc32, md5 or sha1\n" \
	"      --compress KIND     compress each packet: zstd, gzip, bzip2 or xz\n" \
	"      --key-file FILE     encrypt each packet with this key of 64 hexadecimal digits\n" \
	"      --rotate-size SIZE  finish a chunk, a whole trace of its own, at this size\n" \
	"      --rotate-every TIME  and at this interval\n" \
	"      --keep SIZE         remove the oldest chunks or snapshots to stay within this\n" \
	"      --on-rotate COMMAND  run this on each of them, with its path as $1\n" \
	"      --pipe COMMAND      send it all to a command such as 'ssh host lttctf receive -o DIR'\n"
#define HELP_HELP \
	"  -h, --help              show this text\n"
/* clang-format on */

/* Options end at the program, and wrong usage gives EXIT_OWN_FAILURE. */
#define PROGRAM_AND_ARGUMENTS (-1)

struct syntax {
	const char *name;
	const char *help;
	unsigned int option_sets;
	int most_operands; /* or PROGRAM_AND_ARGUMENTS */
	const char *needs; /* says what the first operand is, if there must be one */
};

struct arguments {
	struct pairs options; /* by their long names; one that takes no value has "yes" */
	char **operands;
	int count;
};

/* Returns the status of `run`, or that for help or for wrong usage, which has been explained. */
int arguments_main(const struct syntax *syntax, int (*run)(const struct arguments *arguments),
		   int argc, char **argv);

/* Of a command that takes it bare or with -s; NULL for the current one. Returns a message, or NULL.
 */
char *arguments_session(const struct arguments *arguments, const char *command, const char **name);

/* Says the message and frees it. Returns the status, or 0 if the message is NULL. */
int fail_with(int status, char *message);

/* The exit status after a write to standard output that gave this errno value, or 0. */
int output_status(int error);

/* Ends what was printed to standard output. Returns the exit status; a failure has been explained.
 */
int flush_output(void);

#endif
