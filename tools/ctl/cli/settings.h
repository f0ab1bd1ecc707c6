/* Turns a command line into a session's settings (tools/protocol/session-options.h). */
#ifndef LTTCTF_CTL_CLI_SETTINGS_H
#define LTTCTF_CTL_CLI_SETTINGS_H

#include "tools/ctl/cli/arguments.h"
#include "tools/protocol/session-options.h"

/* clang-format off */
#define QUALIFIER_OPTIONS \
	OPTION("filter", 0, "EXPR", \
	       "only events for which this holds, as in 'ms > 100 && $tid != 7'"), \
	OPTION("level", 0, "LEVEL", \
	       "only events this severe: emerg, alert, crit, err, warning, notice,\n" \
	       "info or debug", .choices = "emerg alert crit err warning notice info debug"), \
	OPTION("sample", 0, "1/N", \
	       "only the first of every N, counted for each event and thread"), \
	OPTION("stacks", 0, NULL, "add a call stack to each event"), \
	OPTION("snapshot-on", 0, "PATTERN", \
	       "with --flight, take a snapshot when such an event happens;\n" \
	       "a --filter or a time limit after this applies to it", COMPLETE_PATTERN), \
	OPTION("longer-than", 0, "TIME", "at the end of a span that took longer, as in 250ms"), \
	OPTION("open-for", 0, "TIME", "as soon as a span has been open for so long")

#define FREQUENCY_OPTION \
	OPTION("frequency", 0, "HZ", \
	       "how often @cpu samples a running thread (default: 999, or 99 in\n" \
	       "a named session; at most 10000)")

#define DATA_OPTION \
	OPTION("data", 0, "N", "keep the first N bytes that each call reads or writes (at most 64K)")

#define SAMPLE_BYTES_OPTION \
	OPTION("sample-bytes", 0, "SIZE", \
	       "record about one allocation in so many bytes, as in 512K, and\n" \
	       "estimate the rest")

#define SYSCALLS_BY_OPTION \
	OPTION("syscalls-by", 0, "WAY", \
	       "how @syscalls sees them: auto (default), rewrite, ebpf, ptrace, or\n" \
	       "outside, which is eBPF if that is permitted and else ptrace", \
	       .choices = "auto rewrite ebpf ptrace outside")

#define SETUP_OPTIONS \
	OPTION("buffer-size", 0, "SIZE", "for each thread, from 4K to 1G (default: 4M)"), \
	OPTION("flight", 0, NULL, "keep each thread's latest events in memory, until a snapshot"), \
	OPTION("snapshot-interval", 0, "TIME", \
	       "the least time between triggered snapshots (default: 10s)"), \
	OPTION("snapshot-delay", 0, "TIME", \
	       "record for this long after a trigger, before its snapshot"), \
	OPTION("clock", 0, "CLOCK", "cycles (default where the kernel uses them) or monotonic", \
	       .choices = "cycles monotonic"), \
	OPTION("context", 0, "cpu", "record which CPU each event happened on", .choices = "cpu"), \
	OPTION("stack-depth", 0, "N", "the most frames of a stack (default: 128, at most 1024)"), \
	SYSCALLS_BY_OPTION, \
	FREQUENCY_OPTION, \
	DATA_OPTION, \
	SAMPLE_BYTES_OPTION, \
	OPTION("ctf", 0, "VERSION", "the trace's format: 1.8 (default) or 2", .choices = "1.8 2"), \
	OPTION("checksum", 0, "KIND", "give each packet a checksum: crc32, md5 or sha1", \
	       .choices = "crc32 md5 sha1"), \
	OPTION("compress", 0, "KIND", "compress each packet: zstd, gzip, bzip2 or xz", \
	       .choices = "zstd gzip bzip2 xz"), \
	OPTION("key-file", 0, "FILE", \
	       "encrypt each packet with this key of 64 hexadecimal digits", COMPLETE_FILE), \
	OPTION("rotate-size", 0, "SIZE", \
	       "finish a chunk, a whole trace of its own, at this size"), \
	OPTION("rotate-every", 0, "TIME", "and at this interval"), \
	OPTION("keep", 0, "SIZE", "remove the oldest chunks or snapshots to stay within this"), \
	OPTION("on-rotate", 0, "COMMAND", "run this on each of them, with its path as $1"), \
	OPTION("pipe", 0, "COMMAND", \
	       "send it all to a command such as 'ssh host lttctf receive -o DIR'")
/* clang-format on */

/* Adds SETUP_OPTIONS, --output and --on-full. */
void settings_add_setup(struct pairs *settings, const struct pairs *options);

/*
 * Adds a rule for the patterns, if there are any, and then the triggers. A qualifier belongs to the
 * trigger before it, or else to the patterns. `implied` is a pattern that the user did not type.
 */
void settings_add_rules(struct pairs *settings, const struct pairs *options, const char *patterns,
			const char *implied);

/* Joins the operands and each -e with commas, for the caller to free. NULL if there are none. */
char *settings_join_patterns(const struct pairs *options, char **operands, int count);

/* Returns NULL, or a message for the caller to free. */
char *settings_check(const struct pairs *settings, enum lttctf_on_full on_full);

/* The daemon has another working directory. `output` may be NULL. */
void settings_make_paths_absolute(struct pairs *settings, const char *output);

#endif
