#include "tools/analysis/exports/page-data.h"

#include "tools/common/quote.h"

#define TEXT_BUDGET 3000000
#define MAX_TEXT_LENGTH 1000
#define CELL_FRAMES 12

/* No `<` is left, so nothing in it can end the script. */
static void store_text(struct page *page, const char *text)
{
	char *safe = quote_for_terminal(text);
	struct buffer json = { 0 };

	format_json_string(&json, safe);
	json_add_key(&page->texts, NULL);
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
	size_t length = strnlen(text, MAX_TEXT_LENGTH);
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

void page_start(struct page *page)
{
	json_open_object(&page->json, NULL);
	json_open_array(&page->texts, NULL);
	number_of_text(page, "...");
}

void page_add_text(struct page *page, const char *key, const char *text)
{
	json_add_number(&page->json, key, number_of_text(page, text ? text : ""));
}

void page_add_cell(struct page *page, const char *key, enum cell_type type, union cell cell)
{
	struct buffer text = { 0 };

	cell_add_text(&text, &page->exporter->analysis, type, cell, CELL_FRAMES);
	buffer_add_byte(&text, '\0');
	page_add_text(page, key, text.data);
	free(text.data);
}

void page_finish(struct page *page)
{
	json_add_number(&page->json, "droppedTexts", page->dropped_texts);
	json_add_key(&page->json, "texts");
	buffer_add(&page->json, page->texts.data, page->texts.size);
	json_close_array(&page->json);
	json_close_object(&page->json);
	buffer_add(&page->exporter->out, page->json.data, page->json.size);
	dictionary_free(&page->known_texts);
	free(page->texts.data);
	free(page->json.data);
}
