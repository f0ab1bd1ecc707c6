/* lttctf metrics: live figures for Prometheus. */
#include "liblttctf/shared/clock.h"
#include "tools/common/message.h"
#include "tools/ctl/live/monitor.h"
#include "tools/http/server.h"
#include "tools/live/writers.h"

#define DEFAULT_MAX_ROWS 500
/* Scrapes that come sooner get the same page, so that they cannot keep the events from being read.
 */
#define MIN_UPDATE_NS (100 * LTTCTF_NS_PER_MS)

struct exporter {
	struct monitor monitor;
	struct buffer page;
	uint64_t page_ns;
};

static const char *answer(void *context, const char *path, struct buffer *body)
{
	struct exporter *exporter = context;

	if (strcmp(path, "/") == 0) {
		buffer_add_text(body, "The figures of lttctf are at /metrics.\n");
		return "text/plain";
	}
	if (strcmp(path, "/metrics") != 0)
		return NULL;
	if (lttctf_monotonic_ns() - exporter->page_ns >= MIN_UPDATE_NS) {
		exporter->page.size = 0;
		figures_update(&exporter->monitor.figures);
		figures_add_prometheus(&exporter->page, &exporter->monitor.figures);
		monitor_say_warnings(&exporter->monitor);
		exporter->page_ns = lttctf_monotonic_ns();
	}
	buffer_add(body, exporter->page.data, exporter->page.size);
	return "text/plain; version=0.0.4; charset=utf-8";
}

static int serve(struct exporter *exporter, struct http_server *server)
{
	struct live_source *source = &exporter->monitor.source;
	bool is_announced = false;

	if (fail_with(EXIT_FAILURE, http_start(server)))
		return EXIT_FAILURE;
	while (live_source_wait(source, server->fd)) {
		if (source->heard_ns && !is_announced)
			say("serving %s/metrics", server->url);
		is_announced = source->heard_ns;
		http_serve(server);
	}
	return 0;
}

static int metrics(const struct arguments *arguments)
{
	const char *address = pairs_find(&arguments->options, "listen");
	struct exporter exporter = { 0 };
	struct http_server server = { answer, .context = &exporter };
	int status;

	if (!address)
		return fail_with(EXIT_USAGE,
				 xstrdup("metrics listens only where it is told to; give "
					 "--listen HOST:PORT, as in 127.0.0.1:9464"));
	status = fail_with(EXIT_FAILURE, http_listen(&server, address));
	if (!status) {
		exporter.monitor.source.private_fd = server.socket;
		pairs_add_number(&exporter.monitor.source.defaults, "frequency", SESSION_FREQUENCY);
		status = monitor_start(&exporter.monitor, arguments, DEFAULT_MAX_ROWS) ?:
				 serve(&exporter, &server);
		status = monitor_finish(&exporter.monitor) ?: status;
	}
	http_close(&server);
	free(exporter.page.data);
	return status;
}

/* clang-format off */
const struct command_spec metrics_command = {
	.name = "metrics",
	.summary = "serve live figures to Prometheus",
	.usage = "lttctf metrics --listen HOST:PORT [OPTION]...\n"
		 "lttctf metrics --listen HOST:PORT [OPTION]... -- PROGRAM [ARG]...\n"
		 "lttctf metrics --listen HOST:PORT [OPTION]... -p PID[,PID]...",
	.description =
		"Serves the figures of `lttctf top` at /metrics, as counters, gauges and histograms. They are of\n"
		"PROGRAM, of running processes, or of what the current session records. Nothing is stored.",
	.options = OPTIONS(
		OPTION("listen", 0, "HOST:PORT",
		       "where to serve, as in 127.0.0.1:9464; port 0 takes a free one"),
		OPTION("max-rows", 0, "N",
		       "the most label values of a metric (default: 500); the rest are (other)"),
		MONITOR_OPTIONS),
	.notes = "Anyone who can reach the address can read the names of files, peers and functions.",
	.example = "lttctf metrics --listen 127.0.0.1:0 -- ls",
	.program = PROGRAM_AFTER_DASHES,
	.run = CODE(metrics),
};
/* clang-format on */
