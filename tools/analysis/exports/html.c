/* One page that needs nothing else: the files of html/, D3, and the data. */
#include "tools/analysis/exports/page-data.h"
#include "tools/analysis/exports/timeline.h"
#include "tools/common/quote.h"
#include "tools/text/format.h"

#define TEXT_BUDGET 3000000
#define LONGEST_TEXT 1000
#define CELL_FRAMES 12

/* clang-format off */
#define EMBED(name, path) \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char name[] __attribute__((visibility("hidden")));
#define OWN(file) SOURCE_DIRECTORY "/tools/analysis/exports/html/" file
/* clang-format on */

EMBED(page_body, OWN("page.html"))
EMBED(page_style, OWN("page.css"))
EMBED(page_common, OWN("common.js"))
EMBED(page_timeline, OWN("timeline.js"))
EMBED(page_flame, OWN("flame.js"))
EMBED(page_reports, OWN("reports.js"))
#if WITH_D3
EMBED(d3_script, D3_SCRIPT)
EMBED(d3_licence, D3_LICENCE)
#else
static const char d3_script[] = "", d3_licence[] = "";
#endif

void page_open(struct page *page, const char *opening)
{
	if (!strchr("[{:>", page->out->data[page->out->size - 1]))
		buffer_add_byte(page->out, ',');
	buffer_add_text(page->out, opening);
}

void page_add_number(struct page *page, uint64_t number)
{
	page_open(page, "");
	format_unsigned(page->out, number);
}

/* No `<` is left, so nothing in it can end the script. */
static void store_text(struct page *page, const char *text)
{
	char *safe = quote_for_terminal(text);
	struct buffer json = { 0 };

	format_json_string(&json, safe);
	buffer_add_byte(&page->texts, page->texts.size ? ',' : '[');
	for (size_t i = 0; i < json.size; i++) {
		if (json.data[i] == '<')
			buffer_add_text(&page->texts, "\\u003c");
		else
			buffer_add_byte(&page->texts, json.data[i]);
	}
	free(json.data);
	free(safe);
}

static size_t number_of_text(struct page *page, const char *text)
{
	size_t length = strnlen(text, LONGEST_TEXT);
	void *entry = dictionary_find(&page->known_texts, text, length);

	if (!entry && page->texts.size > TEXT_BUDGET) {
		page->dropped_texts++;
		return number_of_text(page, "...");
	}
	if (!entry) {
		entry = dictionary_get(&page->known_texts, text, length, 0);
		store_text(page, dictionary_key(entry));
	}
	return dictionary_index(entry);
}

void page_add_text(struct page *page, const char *text)
{
	page_add_number(page, number_of_text(page, text ? text : ""));
}

void page_add_cell(struct page *page, const struct report *report, enum cell_type type,
		   union cell cell)
{
	struct buffer text = { 0 };

	cell_add_text(&text, report, type, cell, CELL_FRAMES);
	buffer_add_byte(&text, '\0');
	page_add_text(page, text.data);
	free(text.data);
}

static void add_data(struct page *page)
{
	struct exporter *exporter = page->exporter;
	const struct dictionary *processes = &exporter->analysis.processes;
	const struct process *first = processes->count ? processes->values[0] : NULL;

	number_of_text(page, "...");
	page_open(page, "{\"title\":");
	page_add_text(page, !first		  ? "An empty trace" :
			    first->image->command ? first->image->command :
						    first->name);
	page_open(page, "\"host\":");
	page_add_text(page, first ? first->host : "");
	page_open(page, "\"startMs\":");
	page_add_number(page, exporter->analysis.first_time > 0 ?
				      exporter->analysis.first_time / 1000000 :
				      0);
	page_add_reports(page);
	page_add_flames(page);
	caveats_gather(&exporter->caveats, &exporter->analysis);
	page_open(page, "\"warnings\":[");
	for (size_t i = 0; i < exporter->caveats.count && i < 20; i++)
		page_add_text(page, exporter->caveats.warnings[i]);
	page_close(page, "]");
	page_add_timeline(page);
	page_open(page, "\"droppedTexts\":");
	page_add_number(page, page->dropped_texts);
	page_open(page, "\"texts\":");
	buffer_add(page->out, page->texts.data, page->texts.size);
	page_close(page, "]}");
}

static void add_element(struct buffer *out, const char *opening, const char *content,
			const char *closing)
{
	buffer_add_text(out, opening);
	buffer_add_text(out, content);
	buffer_add_text(out, closing);
}

static char *finish(struct exporter *exporter)
{
	const char *scripts[] = { d3_script, page_common, page_timeline, page_flame, page_reports };
	struct page page = { exporter, .out = &exporter->out };

	buffer_add_text(page.out, page_body);
	add_element(page.out, "<style>\n", page_style, "</style>\n");
	buffer_add_text(page.out, "<script id=\"data\" type=\"application/json\">");
	add_data(&page);
	add_element(page.out, "</script>\n<script id=\"d3-licence\" type=\"text/plain\">\n",
		    d3_licence, "</script>\n");
	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		add_element(page.out, "<script>\n", scripts[i], "\n</script>\n");
	dictionary_free(&page.known_texts);
	free(page.texts.data);
	return NULL;
}

static char *start(struct exporter *exporter)
{
	if (!*d3_script)
		return xstrdup(
			"this lttctf was built without D3, which the page needs; on Debian, install node-d3 and build it again");
	for (const struct report_kind *const *kind = report_kinds; *kind; kind++)
		analysis_add(&exporter->analysis, (*kind)->analyzer);
	timeline_add(&exporter->analysis);
	return NULL;
}

const struct export_format html_format = {
	.name = "html",
	.extensions = ".html .htm ",
	.start = start,
	.finish = finish,
};
