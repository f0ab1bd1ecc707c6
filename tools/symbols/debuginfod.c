#include "tools/symbols/debuginfod.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/library.h"
#include "tools/common/message.h"
#include "tools/symbols/elf-file.h"
#include "tools/symbols/problems.h"

#define SILENT_WAIT_NS LTTCTF_NS_PER_SECOND
#define HTTP_NOT_FOUND 404

/* From elfutils/debuginfod.h, so that the build does not need it. */
typedef int progress_function(void *client, long done, long total);
void *debuginfod_begin(void);
void debuginfod_end(void *client);
void debuginfod_set_progressfn(void *client, progress_function *function);
void debuginfod_set_verbose_fd(void *client, int fd);
int debuginfod_find_debuginfo(void *client, const char *build_id, int size, char **path);
int debuginfod_find_executable(void *client, const char *build_id, int size, char **path);

static struct {
	const char *name; /* NULL once the wait has been mentioned */
	uint64_t start_ns;
} download;

static int mention_long_wait(void *client, long done, long total)
{
	(void)client;
	(void)done;
	(void)total;
	if (download.name && lttctf_monotonic_ns() - download.start_ns > SILENT_WAIT_NS) {
		say("downloading the debug data of %s; unset DEBUGINFOD_URLS to go without",
		    download.name);
		download.name = NULL;
	}
	return 0;
}

/* A server that is down would cost its timeout for every module. */
static void give_up(struct symbols *symbols, const char *reason)
{
	symbols->has_given_up_servers = true;
	note_problem(
		symbols,
		"the servers in DEBUGINFOD_URLS cannot be used (%s), so frames may lack names and lines; correct or unset that variable",
		reason);
}

static void *client_of(struct symbols *symbols)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	const char *problem;

	if (!urls || !urls[strspn(urls, " ")] || symbols->has_given_up_servers)
		return NULL;
	if (symbols->debuginfod)
		return symbols->debuginfod;
	problem = library_load(LIBRARY_DEBUGINFOD);
	if (problem) {
		give_up(symbols, problem);
		return NULL;
	}
	symbols->debuginfod = must_have(FROM(DEBUGINFOD, debuginfod_begin)());
	FROM(DEBUGINFOD, debuginfod_set_progressfn)(symbols->debuginfod, mention_long_wait);
	return symbols->debuginfod;
}

/* The id comes from a trace, and becomes part of a URL and of a path in the cache. */
static bool is_build_id(const char *text)
{
	size_t length = strspn(text, "0123456789abcdef");

	return length && length < BUILD_ID_TEXT_SIZE && !text[length];
}

/* The client returns ENOENT for every HTTP error. Only its log has the status, in curl's words. */
static void note_http_errors(struct symbols *symbols, FILE *log)
{
	static const char words[] = "URL returned error: ";
	char *line = NULL;
	size_t capacity;

	rewind(log);
	while (getline(&line, &capacity, log) > 0) {
		const char *found = strstr(line, words);
		long status = found ? strtol(found + strlen(words), NULL, 10) : 0;

		if (status && status != HTTP_NOT_FOUND)
			note_problem(
				symbols,
				"a server in DEBUGINFOD_URLS answered with HTTP status %ld, so frames may lack names and lines; once it works, empty debuginfod's cache, which remembers the failure",
				status);
	}
	free(line);
}

/* NULL if the user wants the log on standard error. */
static FILE *start_log(void *client)
{
	int fd = getenv("DEBUGINFOD_VERBOSE") ? -1 : memfd_create("debuginfod", MFD_CLOEXEC);

	if (fd < 0)
		return NULL;
	FROM(DEBUGINFOD, debuginfod_set_verbose_fd)(client, fd);
	return must_have(fdopen(fd, "r"));
}

char *debuginfod_fetch(const struct module *module, enum debuginfod_file kind, const char *build_id)
{
	void *client = is_build_id(build_id) ? client_of(module->symbols) : NULL;
	char *path = NULL;
	FILE *log;
	int result;

	if (!client)
		return NULL;
	log = start_log(client);
	download.name = module->name;
	download.start_ns = lttctf_monotonic_ns();
	if (kind == DEBUGINFOD_BINARY)
		result = FROM(DEBUGINFOD, debuginfod_find_executable)(client, build_id, 0, &path);
	else
		result = FROM(DEBUGINFOD, debuginfod_find_debuginfo)(client, build_id, 0, &path);
	if (log) {
		if (result == -ENOENT)
			note_http_errors(module->symbols, log);
		FROM(DEBUGINFOD, debuginfod_set_verbose_fd)(client, -1);
		fclose(log);
	}
	if (result >= 0) {
		close(result);
		return path;
	}
	if (result != -ENOENT)
		give_up(module->symbols, strerror(-result));
	return NULL;
}

void debuginfod_close(struct symbols *symbols)
{
	if (symbols->debuginfod)
		FROM(DEBUGINFOD, debuginfod_end)(symbols->debuginfod);
}
