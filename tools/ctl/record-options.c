#include "tools/ctl/record-options.h"

#include <getopt.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/message.h"

static const char help[] =
	"Usage: lttctf record [OPTION]... -- PROGRAM [ARG]...\n"
	"\n"
	"Runs PROGRAM and writes a CTF trace of it and of every process that it starts.\n"
	"\n"
	"  -o, --output DIR        a new or empty directory (default: lttctf-PROGRAM-DATE-TIME)\n"
	"  -e, --event PATTERN     what to record (default: everything); a glob such as 'app:*'\n"
	"                          or a group such as @memory; commas join, a leading ! excludes\n"
	"      --stacks            add a call stack to each event\n"
	"      --stack-depth N     the same, with up to N frames (default: 128, at most 1024)\n"
	"      --no-follow         do not put the shim back into an environment that lost it\n"
	"      --buffer-size SIZE  for each thread, from 4K to 1G (default: 4M)\n"
	"      --on-full POLICY    when a buffer is full: wait (default), discard or overwrite\n"
	"      --flight            keep only each thread's latest events, saved when it all ends\n"
	"      --clock CLOCK       cycles (default where the kernel uses them) or monotonic\n"
	"      --call PROTOTYPE    also record a library function, as in 'int puts(const char *s)'\n"
	"      --call @FILE        the same for each prototype in FILE\n"
	"      --checksum KIND     give each packet a checksum: crc32, md5 or sha1\n"
	"      --compress KIND     compress each packet: zstd, gzip, bzip2 or xz\n"
	"      --key-file FILE     encrypt each packet with this key of 64 hexadecimal digits\n"
	"  -h, --help              show this text\n"
	"\n"
	"Exits as PROGRAM did, or 128+N after signal N; 125 if lttctf itself failed, 126 if PROGRAM\n"
	"could not be run, and 127 if it was not found.\n"
	"\n"
	"Example:\n"
	"  lttctf record -o trace -e '@files,!libc:close' -- cat /etc/passwd\n";

enum { NO_FOLLOW = 255, LONG_ONLY };

static const struct option known_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "event", required_argument, NULL, 'e' },
	{ "call", required_argument, NULL, LONG_ONLY + 20 },
	{ "buffer-size", required_argument, NULL, LONG_ONLY },
	{ "on-full", required_argument, NULL, LONG_ONLY + 1 },
	{ "flight", no_argument, NULL, LONG_ONLY + 2 },
	{ "clock", required_argument, NULL, LONG_ONLY + 3 },
	{ "stacks", no_argument, NULL, LONG_ONLY + 10 },
	{ "stack-depth", required_argument, NULL, LONG_ONLY + 11 },
	{ "no-follow", no_argument, NULL, NO_FOLLOW },
	{ "checksum", required_argument, NULL, LONG_ONLY + 32 },
	{ "compress", required_argument, NULL, LONG_ONLY + 33 },
	{ "key-file", required_argument, NULL, LONG_ONLY + 34 },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static const char *name_of(int code)
{
	const struct option *option = known_options;

	while (option->name && option->val != code)
		option++;
	return option->name;
}

static char *describe_misuse(int code, const char *word)
{
	const char *name = name_of(optopt);

	if (name)
		return xformat("--%s %s; see `lttctf record --help`", name,
			       code == ':' ? "needs a value" : "takes no value");
	if (optopt)
		return xformat("record has no option -%c; see `lttctf record --help`", optopt);
	return xformat("record has no option %s; see `lttctf record --help`", word);
}

static char *apply(struct record_options *options, const char *name, const char *value)
{
	if (strcmp(name, "call") == 0)
		return call_options_add(&options->calls, value);
	options->settings[options->setting_count++] = (struct setting){ name, value };
	return session_options_set(&options->session, name, value);
}

enum parse_result record_options_parse(struct record_options *options, int argc, char **argv)
{
	char *error = NULL;
	int code;

	*options = (struct record_options){ .settings = xcalloc(argc, sizeof(struct setting)) };
	session_options_init(&options->session, LTTCTF_ON_FULL_WAIT);
	while (!error && (code = getopt_long(argc, argv, "+:o:e:h", known_options, NULL)) != -1) {
		if (code == 'h') {
			fputs(help, stdout);
			return OPTIONS_HELP_SHOWN;
		}
		if (code == '?' || code == ':')
			error = describe_misuse(code, argv[optind - 1]);
		else if (code == NO_FOLLOW)
			options->no_follow = true;
		else
			error = apply(options, name_of(code), optarg ? optarg : "");
	}
	if (!error)
		error = call_options_check(&options->calls);
	if (!error && call_options_need_pattern(&options->calls, &options->session.patterns))
		error = apply(options, "implied-event", "call:*");
	if (!error)
		error = session_options_check(&options->session);
	if (!error && optind == argc)
		error = xstrdup("record needs a program to run, as in `lttctf record -- ls -l`");
	options->program = argv + optind;
	if (!error)
		return OPTIONS_READ;
	say("%s", error);
	free(error);
	return OPTIONS_WRONG;
}

void record_options_free(struct record_options *options)
{
	session_options_free(&options->session);
	prototype_list_free(&options->calls.prototypes);
	free(options->settings);
}
