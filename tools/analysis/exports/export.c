#include "tools/analysis/exports/export.h"

#include "tools/common/io.h"

const struct export_format *const export_formats[] = {
	&html_format,  &perfetto_format, &pprof_format, &folded_format,
	&jsonl_format, &csv_format,	 NULL,
};

void exporter_flush(struct exporter *exporter)
{
	if (!exporter->error)
		exporter->error = -write_all(exporter->fd, exporter->out.data, exporter->out.size);
	exporter->out.size = 0;
}
