#include "tools/ctl/list-binary.h"

#include <errno.h>

#include "tools/common/message.h"
#include "tools/ctl/reading.h"
#include "tools/ctl/tracepoints.h"
#include "tools/print/format.h"

static int show(const struct tracepoints *tracepoints, const char *path, bool wants_json)
{
	struct buffer out = { 0 };
	int error;

	if (wants_json) {
		buffer_add_text(&out, "{\"file\":");
		format_json_string(&out, path);
		buffer_add_text(&out, ",\"events\":");
		tracepoints_format_json(&out, tracepoints);
		buffer_add_text(&out, "}\n");
	} else {
		tracepoints_format_text(&out, tracepoints);
	}
	if (out.size)
		fwrite(out.data, 1, out.size, stdout);
	error = fflush(stdout) || ferror(stdout) ? errno : 0;
	free(out.data);
	return reading_output_status(error);
}

int list_binary(const char *path, bool wants_json)
{
	struct tracepoints tracepoints = { 0 };
	char *problem = tracepoints_add_file(&tracepoints, path);
	int status = problem ? EXIT_FAILURE : show(&tracepoints, path, wants_json);

	if (problem) {
		say("%s", problem);
	} else if (tracepoints.unreadable) {
		say("some tracepoints of %s are left out, being damaged or made by a later lttctf; "
		    "list it with the version that built it",
		    path);
		status = EXIT_FAILURE;
	} else if (!tracepoints.count) {
		say("%s has no tracepoints of its own; its libraries may, and `lttctf record` traces "
		    "its libc calls",
		    path);
	}
	free(problem);
	tracepoints_free(&tracepoints);
	return status;
}
