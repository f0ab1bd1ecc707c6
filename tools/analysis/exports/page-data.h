/*
 * The data of the HTML page, as JSON that html/data.d.ts describes. Every text goes into one table
 * of limited size, and every list has a limit, so that the page stays under 10 MB.
 */
#ifndef LTTCTF_ANALYSIS_EXPORTS_PAGE_DATA_H
#define LTTCTF_ANALYSIS_EXPORTS_PAGE_DATA_H

#include "tools/analysis/exports/export.h"
#include "tools/text/json.h"

struct page {
	struct exporter *exporter;
	struct buffer json;
	struct dictionary known_texts;
	struct buffer texts;
	uint64_t dropped_texts;
};

/* The page starts with its exporter set. The finish adds the data to that exporter's output. */
void page_start(struct page *page);
void page_finish(struct page *page);

/* These add the text's number in the table of texts. NULL is the empty text. */
void page_add_text(struct page *page, const char *key, const char *text);
void page_add_cell(struct page *page, const char *key, enum cell_type type, union cell cell);

/* From page-reports.c and page-timeline.c. */
void page_add_reports(struct page *page);
void page_add_flames(struct page *page);
void page_add_timeline(struct page *page);

#endif
