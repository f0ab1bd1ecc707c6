#include "tools/sessiond/session/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/listing.h"
#include "tools/ctf/model/fact-line.h"
#include "tools/protocol/trace-folder.h"

char *part_next_name(const struct session *session, const char *reason)
{
	time_t now = time(NULL);
	struct tm local;
	char stamp[32];

	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%S", localtime_r(&now, &local));
	return xformat("%s-%06" PRIu64 "-%s%s%s", part_kind_name(session->part_kind),
		       session->state->parts_finished + 1, stamp, reason ? "-" : "", reason ?: "");
}

/* Returns 0 unless the name is that of a part. */
static uint64_t part_number(const char *name)
{
	if (fnmatch("@(chunk|snapshot)-+([0-9])-+([0-9])T+([0-9])?(-+([a-z]))", name,
		    FNM_EXTMATCH) != 0)
		return 0;
	return strtoull(strchr(name, '-') + 1, NULL, 10);
}

char *part_find(const struct session *session, uint64_t number)
{
	struct listing parts = listing_open(session->store.directory, ".");
	char *path = NULL;

	for (int i = 0; i < parts.count && !path; i++) {
		if (part_number(listing_name(&parts, i)) == number)
			path = xformat("%s/%s", session->store.path, listing_name(&parts, i));
	}
	listing_close(&parts);
	return path;
}

static uint64_t size_of_part(int parent, const char *name)
{
	struct listing traces = listing_open(parent, name);
	uint64_t size = 0;

	for (int i = 0; i < traces.count; i++)
		size += trace_folder_size(traces.fd, listing_name(&traces, i));
	listing_close(&traces);
	return size;
}

void parts_remove_traces(int parent, const char *name)
{
	struct listing traces = listing_open(parent, name);

	for (int i = 0; i < traces.count; i++) {
		if (is_trace_folder_name(listing_name(&traces, i)))
			trace_folder_remove(traces.fd, listing_name(&traces, i));
	}
	unlinkat(traces.fd, CTF_FACTS_NAME, 0);
	listing_close(&traces);
}

uint64_t parts_prune(const struct session *session, uint64_t size, uint64_t last)
{
	uint64_t latest = session->state->parts_finished;
	struct listing parts = listing_open(session->store.directory, ".");
	uint64_t removed = 0;
	uint64_t total = 0;

	for (int i = parts.count - 1; i >= 0; i--) {
		const char *name = listing_name(&parts, i);
		uint64_t number = part_number(name);

		if (!number || number > latest)
			continue;
		if (total <= size)
			total += size_of_part(parts.fd, name);
		if (total > size && number <= last && number < latest) {
			parts_remove_traces(parts.fd, name);
			removed += unlinkat(parts.fd, name, AT_REMOVEDIR) == 0;
		}
	}
	listing_close(&parts);
	return removed;
}

int parts_move_traces(const struct session *session, const char *name, bool *has_moved_any)
{
	struct listing traces = listing_open(session->store.directory, ".");
	int result = mkdirat(session->store.directory, name, S_IRWXU) < 0 && errno != EEXIST ?
			     -errno :
			     0;

	for (int i = 0; i < traces.count && result == 0; i++) {
		const char *trace = listing_name(&traces, i);
		char *path = xformat("%s/%s", name, trace);

		if (is_trace_folder_name(trace) && renameat(traces.fd, trace, traces.fd, path) < 0)
			result = -errno;
		*has_moved_any |= is_trace_folder_name(trace) && result == 0;
		free(path);
	}
	if (result == 0) {
		char *path = xformat("%s/" CTF_FACTS_NAME, name);

		renameat(traces.fd, CTF_FACTS_NAME, traces.fd, path);
		free(path);
	}
	listing_close(&traces);
	return result;
}
