/*
 * The data of the HTML page, as JSON that html/data.d.ts describes. Texts and frames go into
 * tables. Each list stops when its share of the bytes is used, so that a file stays under 10 MB.
 */
#ifndef LTTCTF_ANALYSIS_EXPORTS_PAGE_DATA_H
#define LTTCTF_ANALYSIS_EXPORTS_PAGE_DATA_H

#include "tools/analysis/exports/export.h"
#include "tools/analysis/exports/timeline.h"
#include "tools/text/json.h"

struct page {
	struct exporter *exporter;
	bool is_served; /* so that its marks are fetched, and it may be larger */
	struct buffer json;
	struct dictionary known_texts;
	struct buffer texts;
	struct dictionary known_frames;
	struct buffer frames;
	struct map known_stacks; /* and paths */
};

/* The page starts with its first two members. */
void page_start(struct page *page);
void page_finish(struct page *page, struct buffer *out);

static inline size_t page_size(const struct page *page)
{
	return page->json.size + page->texts.size + page->frames.size;
}

/* These add the text's number in the table of texts. NULL is the empty text. */
void page_add_text(struct page *page, const char *key, const char *text);
void page_add_cell(struct page *page, const char *key, enum cell_type type, union cell cell);

/* These return a number in the tree of frames, whose root is 0. */
size_t page_frame(struct page *page, size_t parent, const char *name, const char *file,
		  unsigned int line);
size_t page_stack(struct page *page, const struct stack *stack);
size_t page_path(struct page *page, const struct span_path *path);

/* Adds a time as the page counts it. */
void page_add_time(struct page *page, const char *key, int64_t time);

/* From page-reports.c. */
void page_add_reports(struct page *page);
void page_add_flames(struct page *page);

/* From page-timeline.c. A `count` above 1 says that the mark stands for so many. */
void page_add_timeline(struct page *page);
void page_add_mark(struct page *page, const struct mark *mark, uint64_t count);

/* From html.c. The first adds the reports' analyzers, and returns NULL or a message to free. */
char *page_prepare(struct exporter *exporter);
void page_write(struct exporter *exporter, bool is_served);

#endif
