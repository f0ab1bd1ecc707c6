/* One page that needs nothing else: the files of html/, D3, and the data. */
#include "tools/analysis/exports/page-data.h"
#include "tools/analysis/exports/timeline.h"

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

static void add_data(struct exporter *exporter)
{
	const struct analysis *analysis = &exporter->analysis;
	const struct process *first =
		analysis->processes.count ? analysis->processes.values[0] : NULL;
	struct page page = { .exporter = exporter };

	page_start(&page);
	page_add_text(&page, "title",
		      first ? first->image->command ?: first->name : "An empty trace");
	page_add_text(&page, "host", first ? first->host : "");
	json_add_number(&page.json, "startMs",
			analysis->first_time > 0 ? analysis->first_time / 1000000 : 0);
	page_add_reports(&page);
	page_add_flames(&page);
	caveats_gather(&exporter->caveats, analysis);
	json_open_array(&page.json, "warnings");
	for (size_t i = 0; i < exporter->caveats.count && i < 20; i++)
		page_add_text(&page, NULL, exporter->caveats.warnings[i]);
	json_close_array(&page.json);
	page_add_timeline(&page);
	page_finish(&page);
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
	struct buffer *out = &exporter->out;

	buffer_add_text(out, page_body);
	add_element(out, "<style>\n", page_style, "</style>\n");
	buffer_add_text(out, "<script id=\"data\" type=\"application/json\">");
	add_data(exporter);
	add_element(out, "</script>\n<script id=\"d3-licence\" type=\"text/plain\">\n", d3_licence,
		    "</script>\n");
	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		add_element(out, "<script>\n", scripts[i], "\n</script>\n");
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
	.can_compare = true,
	.start = start,
	.finish = finish,
};
