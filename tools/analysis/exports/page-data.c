#include "tools/analysis/exports/page-data.h"

#include "tools/common/quote.h"
#include "tools/symbols/stack-text.h"

#define MAX_TEXT_LENGTH 4200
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
	size_t known = page->known_texts.count;
	void *entry = dictionary_get(&page->known_texts, text, strnlen(text, MAX_TEXT_LENGTH), 0);

	if (page->known_texts.count > known)
		store_text(page, dictionary_key(entry));
	return dictionary_index(entry);
}

void page_start(struct page *page)
{
	json_open_object(&page->json, NULL);
	json_open_array(&page->texts, NULL);
	json_open_array(&page->frames, NULL);
	number_of_text(page, "");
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

void page_add_time(struct page *page, const char *key, int64_t time)
{
	json_add_signed(&page->json, key,
			(int64_t)((uint64_t)time - (uint64_t)page->exporter->analysis.first_time));
}

size_t page_frame(struct page *page, size_t parent, const char *name, const char *file,
		  unsigned int line)
{
	char *place = file && line ? xformat("%s:%u", basename(file), line) : NULL;
	uint64_t key[] = { parent, number_of_text(page, name), number_of_text(page, place ?: "") };
	size_t known = page->known_frames.count;
	size_t index = dictionary_index(dictionary_get(&page->known_frames, key, sizeof(key), 0));

	free(place);
	if (index == known) {
		json_open_array(&page->frames, NULL);
		for (size_t i = 0; i < ARRAY_SIZE(key); i++)
			json_add_number(&page->frames, NULL, key[i]);
		json_close_array(&page->frames);
	}
	return index + 1;
}

size_t page_stack(struct page *page, const struct stack *stack)
{
	struct buffer name = { 0 };
	size_t *number;

	if (!stack)
		return 0;
	number = map_get(&page->known_stacks, KEY(stack));
	if (*number)
		return *number;
	if (stack->is_truncated)
		*number = page_frame(page, 0, "(truncated)", NULL, 0);
	for (size_t i = stack->count; i--;) {
		size_t count;
		const struct frame *frames = location_frames(stack->locations[i], &count);

		for (; count--; name.size = 0) {
			stack_add_function(&name, &frames[count]);
			buffer_add_byte(&name, '\0');
			*number = page_frame(page, *number, name.data, frames[count].file,
					     frames[count].line);
		}
	}
	free(name.data);
	return *number;
}

size_t page_path(struct page *page, const struct span_path *path)
{
	const size_t *known = map_find(&page->known_stacks, KEY(path));
	size_t number;

	if (!path || known)
		return known ? *known : 0;
	number = page_frame(page, page_path(page, path->parent), path->name, NULL, 0);
	return *(size_t *)map_get(&page->known_stacks, KEY(path)) = number;
}

static void add_table(struct page *page, const char *key, struct buffer *table)
{
	json_add_key(&page->json, key);
	buffer_add(&page->json, table->data, table->size);
	json_close_array(&page->json);
	free(table->data);
}

void page_finish(struct page *page, struct buffer *out)
{
	add_table(page, "frames", &page->frames);
	add_table(page, "texts", &page->texts);
	json_close_object(&page->json);
	buffer_add(out, page->json.data, page->json.size);
	dictionary_free(&page->known_texts);
	dictionary_free(&page->known_frames);
	map_free(&page->known_stacks);
	free(page->json.data);
}
