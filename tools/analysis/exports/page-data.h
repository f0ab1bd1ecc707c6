/*
 * The data of the HTML page, as JSON that html/data.d.ts describes. Every text goes into one table
 * of limited size, and every list has a limit, so that the page stays under 10 MB.
 */
#ifndef LTTCTF_ANALYSIS_EXPORTS_PAGE_DATA_H
#define LTTCTF_ANALYSIS_EXPORTS_PAGE_DATA_H

#include "tools/analysis/exports/export.h"

struct page {
	struct exporter *exporter;
	struct buffer *out;
	struct dictionary known_texts;
	struct buffer texts;
	uint64_t dropped_texts;
};

/* Each of these puts a comma first where one is needed. */
void page_open(struct page *page, const char *opening);
void page_add_number(struct page *page, uint64_t number);
/* Its number in the table of texts. NULL is the empty text. */
void page_add_text(struct page *page, const char *text);
void page_add_cell(struct page *page, const struct report *report, enum cell_type type,
		   union cell cell);

static inline void page_close(struct page *page, const char *closing)
{
	buffer_add_text(page->out, closing);
}

void page_add_reports(struct page *page);
void page_add_flames(struct page *page);
void page_add_timeline(struct page *page);

#endif
