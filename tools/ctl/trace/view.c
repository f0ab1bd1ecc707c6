/* lttctf view: the HTML page, served with every event in reach. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/trace/trace-input.h"
#include "tools/http/server.h"
#include "tools/view/answers.h"

#define MAX_PIXELS 16384

struct viewer {
	uint64_t port;
	struct exporter exporter; /* its output is the page */
	struct mark_index index;
};

static char *set_option(void *context, const struct pair *option)
{
	struct viewer *viewer = context;

	if (pair_is(option, "symbols"))
		return symbols_add_directory(&viewer->exporter.analysis.symbols, option->value);
	if (pair_is(option, "port") && !parse_count(option->value, UINT16_MAX, &viewer->port))
		return xformat("--port cannot be \"%s\"; give a number up to 65535", option->value);
	return NULL;
}

/* Reads so many numbers, each after a slash, and then the end or a slash. */
static bool read_numbers(const char **path, int64_t *numbers, size_t count)
{
	const int64_t largest = INT64_C(1) << 53;

	for (size_t i = 0; i < count; i++) {
		char *end;

		if (**path != '/')
			return false;
		numbers[i] = strtoll(*path + 1, &end, 10);
		if (end == *path + 1 || numbers[i] > largest || numbers[i] < -largest)
			return false;
		*path = end;
	}
	return !**path || **path == '/';
}

static bool take_word(const char **path, const char *word)
{
	bool has_it = strncmp(*path, word, strlen(word)) == 0;

	*path += has_it ? strlen(word) : 0;
	return has_it;
}

/* MODE/TIME/LANE/ROW/KIND/TERMS, with a newline before each term. */
static bool find(struct page *page, struct mark_index *index, const char *path)
{
	static const char *const modes[] = { "/next", "/previous", "/longest", "/at" };
	struct query query = { 0 };
	char *terms, *rest, *term;

	while (query.mode < ARRAY_SIZE(modes) && !take_word(&path, modes[query.mode]))
		query.mode++;
	if (query.mode == ARRAY_SIZE(modes) || !read_numbers(&path, query.place, 4) || !*path)
		return false;
	query.place[0] += page->exporter->analysis.first_time;
	rest = terms = xstrdup(path + 1);
	while ((term = strtok_r(rest, "\n", &rest)) && query.count < MAX_TERMS)
		query.terms[query.count++] = term;
	if (!term)
		answer_search(page, index, &query);
	free(terms);
	return !term;
}

static bool ask_index(struct page *page, struct mark_index *index, const char *path)
{
	int64_t start = page->exporter->analysis.first_time;
	int64_t at[5];

	if (take_word(&path, "/find"))
		return find(page, index, path);
	if (take_word(&path, "/weights")) {
		if (!read_numbers(&path, at, 2))
			return false;
		answer_weights(page, index, start + at[0], start + at[1]);
		return true;
	}
	if (!take_word(&path, "/marks") || !read_numbers(&path, at, 5) || at[2] < 1 ||
	    at[2] > MAX_PIXELS)
		return false;
	answer_marks(page, index,
		     &(struct window){ start + at[0], start + at[1], at[2], at[3], at[4] });
	return true;
}

static const char *answer(void *context, const char *path, struct buffer *body)
{
	struct viewer *viewer = context;
	struct page page = { &viewer->exporter, .is_served = true };
	bool is_known;

	if (strcmp(path, "/") == 0) {
		buffer_add(body, viewer->exporter.out.data, viewer->exporter.out.size);
		return "text/html; charset=utf-8";
	}
	page_start(&page);
	is_known = ask_index(&page, &viewer->index, path) && !viewer->index.error;
	page_finish(&page, body);
	body->size = is_known ? body->size : 0;
	return is_known ? "application/json" : NULL;
}

/* /tmp is often in memory, and the index is about as large as the trace. */
static char *make_index(struct viewer *viewer, struct trace_input *input)
{
	const char *chosen = getenv("TMPDIR");
	const char *directory = chosen && *chosen ? chosen : "/var/tmp";
	char *path = xformat("%s/lttctf-view-XXXXXX", directory);
	struct exporter *exporter = &viewer->exporter;
	struct mark_index *index = &viewer->index;

	index->fd = mkostemp(path, O_CLOEXEC);
	index->error = index->fd < 0 || unlink(path) ? errno : 0;
	free(path);
	if (!index->error) {
		mark_index_start(index, timeline_add(&exporter->analysis));
		trace_input_analyze(&exporter->analysis, input, &exporter->caveats, &index->error);
		mark_index_finish(index);
	}
	if (index->error)
		return xformat(
			"cannot write the index in %s: %s; set TMPDIR to a directory with room for a copy of the trace",
			directory, strerror(index->error));
	page_write(exporter, true);
	for (size_t i = 0; i < exporter->caveats.count; i++)
		say("%s", exporter->caveats.warnings[i]);
	return NULL;
}

static char *serve(struct viewer *viewer, struct http_server *server)
{
	struct pollfd fds[] = { { server->fd, POLLIN, 0 }, { -1, POLLIN, 0 } };
	sigset_t ending;

	sigemptyset(&ending);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGTERM);
	fds[1].fd = signalfd(-1, &ending, SFD_CLOEXEC);
	if (fds[1].fd >= 0)
		sigprocmask(SIG_BLOCK, &ending, NULL);
	printf("%s%s/\n", server->url, server->secret);
	fflush(stdout);
	say("open that address in a browser; Ctrl-C ends this");
	while (!fds[1].revents && !viewer->index.error) {
		http_serve(server);
		poll(fds, ARRAY_SIZE(fds), 1000);
	}
	close(fds[1].fd);
	return viewer->index.error ?
		       xformat("cannot read the index: %s", strerror(viewer->index.error)) :
		       NULL;
}

static int view_traces(void *context, struct trace_input *input)
{
	struct viewer *viewer = context;
	struct http_server server = { answer, .context = viewer };
	char *error, *address = xformat("127.0.0.1:%ju", (uintmax_t)viewer->port);
	int status = EXIT_SUCCESS;

	viewer->exporter.analysis.selection = &input->selection;
	error = page_prepare(&viewer->exporter)	      ?:
			http_listen(&server, address) ?:
			http_make_private(&server)    ?:
			make_index(viewer, input)     ?:
							http_start(&server);
	if (!error) {
		status = trace_input_say_faults(input);
		error = serve(viewer, &server);
	}
	http_close(&server);
	free(address);
	return fail_with(EXIT_FAILURE, error) ?: status;
}

static int view(const struct arguments *arguments)
{
	static const struct trace_command command = { set_option, NULL, view_traces };
	struct viewer viewer = { .index.fd = -1 };
	int status = trace_command_run(&command, &viewer, arguments);

	analysis_free(&viewer.exporter.analysis);
	mark_index_free(&viewer.index);
	arena_free(&viewer.exporter.caveats.arena);
	free(viewer.exporter.out.data);
	return status;
}

/* clang-format off */
const struct command_spec view_command = {
	.name = "view",
	.summary = "explore a trace of any size in a browser",
	.usage = "lttctf view [OPTION]... TRACE...",
	.description = "Reads the traces once, and then serves the page of `lttctf export` with every\n"
		       "event in reach. It prints an address on this machine that has a secret in it,\n"
		       "and answers only those who know that. Its index is a temporary file in\n"
		       "TMPDIR, or else in /var/tmp.",
	.options = OPTIONS(
		OPTION("port", 0, "PORT", "the port on 127.0.0.1 (default: any that is free)"),
		SYMBOLS_OPTION, SELECTION_OPTIONS, KEY_FILE_OPTION, HELP_OPTION),
	.example = "lttctf view trace",
	TRACE_OPERANDS,
	.run = CODE(view),
};
/* clang-format on */
