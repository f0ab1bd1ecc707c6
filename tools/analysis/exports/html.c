/* One page that needs nothing else: the files of html/, D3, and the data. */
#include "tools/analysis/exports/excerpt.h"
#include "tools/analysis/exports/page-data.h"

#define MAX_WARNINGS 20

/* clang-format off */
#define EMBED(name, path) \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char name[] __attribute__((visibility("hidden")));
#define OWN(file) SOURCE_DIRECTORY "/tools/analysis/exports/html/" file
/* Each uses only those before it, until the page has loaded. */
#define SCRIPTS(X) \
	X(format) X(dom) X(data) X(search) X(source) X(state) X(layout) X(paint) X(timeline) \
	X(gestures) X(navigate) X(tables) X(panel) X(keys) X(frames) X(flame) X(overview) X(main)
#define EMBED_SCRIPT(name) EMBED(script_##name, OWN(#name ".js"))
#define LIST_SCRIPT(name) script_##name,

SCRIPTS(EMBED_SCRIPT)
/* clang-format on */

EMBED(page_body, OWN("page.html"))
EMBED(page_style, OWN("page.css"))
#if WITH_D3
EMBED(d3_script, D3_SCRIPT)
EMBED(d3_licence, D3_LICENCE)
#else
static const char d3_script[] = "", d3_licence[] = "";
#endif

static void add_data(struct exporter *exporter, bool is_served)
{
	const struct analysis *analysis = &exporter->analysis;
	const struct process *first =
		analysis->processes.count ? analysis->processes.values[0] : NULL;
	struct page page = { exporter, .is_served = is_served };

	page_start(&page);
	page_add_text(&page, "title",
		      first ? first->image->command ?: first->name : "An empty trace");
	page_add_text(&page, "host", first ? first->host : "");
	json_add_number(&page.json, "startMs",
			analysis->trace_start > 0 ? analysis->trace_start / 1000000 : 0);
	json_add_bool(&page.json, "isServed", is_served);
	json_add_number(&page.json, "lost", exporter->caveats.loss.discarded);
	json_add_number(&page.json, "overwritten", exporter->caveats.loss.overwritten);
	page_add_reports(&page);
	page_add_flames(&page);
	caveats_gather(&exporter->caveats, analysis);
	json_open_array(&page.json, "warnings");
	for (size_t i = 0; i < exporter->caveats.count && i < MAX_WARNINGS; i++)
		page_add_text(&page, NULL, exporter->caveats.warnings[i]);
	if (exporter->caveats.count > MAX_WARNINGS)
		page_add_text(&page, NULL, "there are more warnings; `lttctf report` lists them");
	json_close_array(&page.json);
	page_add_timeline(&page);
	page_finish(&page, &exporter->out);
}

static void add_element(struct buffer *out, const char *opening, const char *content,
			const char *closing)
{
	buffer_add_text(out, opening);
	buffer_add_text(out, content);
	buffer_add_text(out, closing);
}

void page_write(struct exporter *exporter, bool is_served)
{
	const char *scripts[] = { d3_script, SCRIPTS(LIST_SCRIPT) };
	struct buffer *out = &exporter->out;

	add_element(out,
		    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:",
		    is_served ? "; connect-src 'self'" : "", "\">\n");
	add_element(out, "<style>\n", page_style, "</style>\n");
	buffer_add_text(out, page_body);
	buffer_add_text(out, "<script id=\"data\" type=\"application/json\">");
	add_data(exporter, is_served);
	add_element(out, "</script>\n<script id=\"d3-licence\" type=\"text/plain\">\n", d3_licence,
		    "</script>\n");
	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		add_element(out, "<script>\n", scripts[i], "\n</script>\n");
}

char *page_prepare(struct exporter *exporter)
{
	if (!*d3_script)
		return xstrdup(
			"this lttctf was built without D3, which the page needs; on Debian, install node-d3 and build it again");
	for (const struct report_kind *const *kind = report_kinds; *kind; kind++)
		analysis_add(&exporter->analysis, (*kind)->analyzer);
	return NULL;
}

static char *start(struct exporter *exporter)
{
	char *error = page_prepare(exporter);

	if (!error)
		excerpt_add(&exporter->analysis);
	return error;
}

static char *finish(struct exporter *exporter)
{
	page_write(exporter, false);
	return NULL;
}

const struct export_format html_format = {
	.name = "html",
	.extensions = ".html .htm ",
	.can_compare = true,
	.start = start,
	.finish = finish,
};
