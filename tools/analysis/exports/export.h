/* What the export formats share. */
#ifndef LTTCTF_ANALYSIS_EXPORTS_EXPORT_H
#define LTTCTF_ANALYSIS_EXPORTS_EXPORT_H

#include "tools/analysis/reports/kinds.h"
#include "tools/common/io.h"

/* Starts as { 0 } but for the descriptor, and must not move. */
struct exporter {
	int fd;
	struct analysis analysis;
	struct caveats caveats;
	const struct weight *weight; /* of a profile; NULL to choose by what the trace has */
	struct exporter *baseline; /* only its analysis and caveats are used; or NULL */
	struct buffer out;
	int error; /* the errno value of a write that failed */
};

struct export_format {
	const char *name;
	const char *extensions; /* with a space after each */
	bool is_binary;
	bool has_weight;
	bool can_compare;
	/* Adds its analyzers. Both return NULL, or a message for the caller to free. */
	char *(*start)(struct exporter *exporter);
	char *(*finish)(struct exporter *exporter); /* may be NULL */
};

static inline void exporter_flush(struct exporter *exporter)
{
	if (!exporter->error)
		exporter->error = -write_all(exporter->fd, exporter->out.data, exporter->out.size);
	exporter->out.size = 0;
}

/* Writes what has gathered, if that is much. */
static inline void exporter_flush_if_full(struct exporter *exporter)
{
	if (exporter->out.size >= 128 << 10)
		exporter_flush(exporter);
}

#endif
