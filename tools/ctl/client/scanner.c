#include "tools/ctl/client/scanner.h"

#include <errno.h>
#include <poll.h>
#include <sys/random.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/units.h"
#include "tools/scan/scan.h"

#define DEFAULT_MAX_PAUSE_NS (500 * LTTCTF_NS_PER_MS)
#define LONGEST_MAX_PAUSE_NS (3600 * LTTCTF_NS_PER_SECOND)
#define EXIT_PAUSE_NS (LTTCTF_EXIT_SCAN_SECONDS * LTTCTF_NS_PER_SECOND / 2)
#define REQUEST_WAIT_MS 5000

char *scanner_open(struct scanner *scanner, const struct pairs *options, struct pairs *settings)
{
	const char *pause = pairs_find(options, "max-pause");
	struct sockaddr_un address;
	uint64_t key = 0;

	if (!pairs_find(options, "scan"))
		return pause ? xstrdup("--max-pause is for `record --scan` and `report leaks`") :
			       NULL;
	scanner->max_pause_ns = DEFAULT_MAX_PAUSE_NS;
	if (pause && (!parse_duration(pause, &scanner->max_pause_ns) ||
		      scanner->max_pause_ns - 1 >= LONGEST_MAX_PAUSE_NS))
		return xformat("--max-pause cannot be \"%s\"; give a time of up to 1h, such as 2s",
			       pause);
	getentropy(&key, sizeof(key));
	key = key >> 1 | 1;
	address = lttctf_exit_scan_address(key);
	scanner->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (scanner->listener < 0 ||
	    bind(scanner->listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    listen(scanner->listener, SOMAXCONN) < 0)
		return xformat("cannot make a socket for the scan: %s; check ulimit -n",
			       strerror(errno));
	pairs_add_number(settings, "scanner", key);
	return NULL;
}

static void store(struct connection *daemon, const char *image, const struct pairs *result,
		  const char *name, const char *value)
{
	struct pairs request = request_for("store-scan", daemon->session);
	struct pairs reply = { 0 };

	pairs_add(&request, "image", image);
	pairs_add(&request, "ns", pairs_find(result, "ns"));
	pairs_add(&request, name, value);
	connection_ask(daemon, request, &reply);
	pairs_free(&reply);
}

static void scan_and_store(struct scanner *scanner, struct connection *daemon, const char *image,
			   const struct scan_request *request)
{
	struct pairs result = { 0 };

	dictionary_intern(&scanner->scanned, image, strlen(image));
	scan_process(request, &result);
	FOR_EACH_PAIR(pair, &result) {
		if (pair_is(pair, "heap"))
			store(daemon, image, &result, "heap", pair->value);
	}
	store(daemon, image, &result, "note", pairs_find(&result, "note") ?: "");
	pairs_free(&result);
}

static struct pairs list_images(struct connection *daemon, int32_t pid)
{
	struct pairs request = request_for("list-images", daemon->session);
	struct pairs reply = { 0 };

	pairs_add_number(&request, "pid", (uint32_t)pid);
	connection_ask(daemon, request, &reply);
	return reply;
}

/* Anyone can connect, so only a process that the session traces is listened to. */
bool scanner_serve(struct scanner *scanner, struct connection *daemon)
{
	int client = accept4(scanner->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct scan_request request = { .max_pause_ns = EXIT_PAUSE_NS, .waiting_socket = client };
	struct pairs images = { 0 };
	struct ucred peer = { 0 };

	if (client < 0)
		return false;
	getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
	request.pid = peer.pid;
	if (peer.pid)
		images = list_images(daemon, peer.pid);
	if (pairs_find(&images, "image") &&
	    poll(&(struct pollfd){ client, .events = POLLIN }, 1, REQUEST_WAIT_MS) > 0 &&
	    recv(client, &request.exit, sizeof(request.exit), 0) == sizeof(request.exit))
		scan_and_store(scanner, daemon, pairs_find(&images, "image"), &request);
	else
		close(client);
	pairs_free(&images);
	return true;
}

void scanner_finish(struct scanner *scanner, struct connection *daemon)
{
	struct scan_request request = { .max_pause_ns = scanner->max_pause_ns,
					.waiting_socket = -1 };
	struct pairs images;

	if (scanner->listener < 0 || daemon->socket < 0)
		return;
	images = list_images(daemon, 0);
	FOR_EACH_PAIR(pair, &images) {
		if (pair_is(pair, "pid"))
			request.pid = (int32_t)strtol(pair->value, NULL, 10);
		if (!pair_is(pair, "image"))
			continue;
		scanner_serve(scanner, daemon);
		if (!dictionary_find(&scanner->scanned, pair->value, strlen(pair->value)))
			scan_and_store(scanner, daemon, pair->value, &request);
	}
	pairs_free(&images);
	scanner_close(scanner);
}

void scanner_close(struct scanner *scanner)
{
	if (scanner->listener >= 0)
		close(scanner->listener);
	dictionary_free(&scanner->scanned);
	*scanner = SCANNER;
}
