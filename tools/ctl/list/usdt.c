/* Adds a file's USDT probes to its tracepoints, as the events that they would give. */
#include "liblttctf/shared/usdt-event.h"
#include "tools/ctl/list/tracepoints.h"
#include "tools/remote/file-parts.h"

void tracepoints_add_usdt(struct tracepoints *tracepoints, int fd)
{
	struct file_parts parts = { .fd = fd };
	struct lttctf_usdt_file file = { file_parts_load, .context = &parts };
	size_t count;
	const struct lttctf_usdt_site *sites = file_parts_usdt_sites(&file, &count);

	for (size_t i = 0; i < count; i++) {
		union lttctf_usdt_descriptor descriptor;
		struct lttctf_usdt_arguments arguments;

		lttctf_usdt_parse_arguments(sites[i].arguments, &arguments);
		/* Only the types matter here, and another machine's file has those too. */
		for (unsigned int j = 0; j < arguments.count; j++)
			arguments.items[j].place = arguments.items[j].type ? LTTCTF_USDT_CONSTANT :
									     LTTCTF_USDT_UNKNOWN;
		lttctf_usdt_describe(&sites[i], &arguments, &descriptor);
		tracepoints_add(tracepoints,
				(struct tracepoint){ .descriptor = arena_copy(&tracepoints->arena,
									      &descriptor,
									      descriptor.head.size),
						     .address = sites[i].address,
						     .has_semaphore = sites[i].semaphore });
	}
	tracepoints->unreadable += file.skipped;
	arena_free(&parts.arena);
}
