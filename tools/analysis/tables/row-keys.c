#include "tools/analysis/tables/row-keys.h"

#include <ctype.h>
#include <endian.h>

#include "tools/symbols/function.h"
#include "tools/text/format.h"

#define DIGITS "0123456789"
/* The default of net.ipv4.ip_local_port_range starts here. */
#define FIRST_EPHEMERAL_PORT 32768

static void add_text(struct buffer *key, const char *text)
{
	buffer_add_text(key, text ?: "\1");
	buffer_add_byte(key, '\0');
}

static void add_number(struct buffer *key, uint64_t number)
{
	number = htobe64(number);
	buffer_add(key, &number, sizeof(number));
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

static bool is_loose_text(const struct column *column)
{
	return column->role == COLUMN_LOOSE_KEY && column->type == CELL_TEXT;
}

static void add_words(struct dictionary *words, const char *text)
{
	for (size_t length; text && *text; text += length ?: 1) {
		length = word_length(text);
		dictionary_intern(words, text, length);
	}
}

void row_keys_start(struct row_keys *keys, const struct table *table)
{
	if (keys->is_one_run)
		return;
	FOR_EACH_VALUE(const struct module, module, &keys->analysis->symbols.modules) {
		if (*module->build_id)
			dictionary_intern(&keys->builds, module->build_id,
					  strlen(module->build_id));
	}
	for (size_t i = 0; table && i < table->width; i++) {
		for (size_t row = 0; is_loose_text(&table->columns[i]) && row < table->count; row++)
			add_words(&keys->words, table->rows[row][i].text);
	}
}

static bool follows(const char *text, const char *word, const char *before)
{
	size_t length = strlen(before);

	return (size_t)(word - text) >= length && memcmp(word - length, before, length) == 0;
}

/* An address, a port that the kernel chose, or an id as in /proc/12, sh[12/13] and pipe:[14]. */
static bool is_chosen_by_system(const char *text, const char *word, size_t length)
{
	if (strncmp(word, "0x", 2) == 0)
		return !follows(text, word, "+") && !follows(text, word, "/");
	if (strspn(word, DIGITS) != length)
		return false;
	if (follows(text, word, ":"))
		return strtoul(word, NULL, 10) >= FIRST_EPHEMERAL_PORT;
	return follows(text, word, "/proc/") || follows(text, word, "/task/") ||
	       word[length] == ']' || (follows(text, word, "[") && word[length] == '/');
}

/* As mkstemp() and its like make them, or as a pid does. */
static bool looks_generated(const char *word, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (isdigit((unsigned char)word[i]) || (i && isupper((unsigned char)word[i])))
			return true;
	}
	return length > strlen("tmp") && strncmp(word, "tmp", strlen("tmp")) == 0;
}

/* A name that both runs have was not made up, however it looks. */
static const char *without_varying_words(const struct row_keys *keys, const char *text,
					 struct arena *arena)
{
	bool is_temporary =
		strcasestr(text, "tmp") || strcasestr(text, "/temp") || strstr(text, "/dev/shm/");
	struct buffer out = { 0 };
	size_t length;

	for (const char *at = text; *at; at += length ?: 1) {
		length = word_length(at);
		if (length && (is_chosen_by_system(text, at, length) ||
			       (is_temporary && looks_generated(at, length) &&
				!dictionary_find(&keys->other->words, at, length))))
			buffer_add_text(&out, strncmp(at, "0x", 2) == 0 ? "0x*" : "*");
		else
			buffer_add(&out, at, length ?: 1);
	}
	return format_move_to(arena, &out);
}

/* Two builds of a program are often kept under two names. */
static void add_name(struct row_keys *keys, const char *name)
{
	const struct dictionary *processes = &keys->analysis->processes;
	const struct process *first = processes->count ? processes->values[0] : NULL;

	add_text(&keys->key, first && strcmp(name, first->name) == 0 ? NULL : name);
}

static void add_location(struct row_keys *keys, struct location *location, bool has_lines)
{
	const struct module *module = location->module;
	bool is_same_build = module && dictionary_find(&keys->other->builds, module->build_id,
						       strlen(module->build_id));
	struct buffer *lines = is_same_build ? &keys->key : &keys->lines;
	const struct frame *frames;
	uint64_t offset;
	size_t count;

	if (!module)
		return add_text(&keys->key, location->frames->function);
	frames = has_lines ? location_frames(location, &count) : NULL;
	if (frames && frames->line) {
		while (count--) {
			add_text(&keys->key, frames[count].function);
			add_number(lines, frames[count].line);
		}
		return;
	}
	if (is_same_build || location_symbol(location, &offset)) {
		add_text(&keys->key, location_function(module->symbols, location)->name);
	} else {
		/* A version may follow the dot. */
		buffer_add(&keys->key, module->name, strcspn(module->name, "."));
		buffer_add_byte(&keys->key, '\0');
	}
	if (has_lines)
		add_number(lines, location->address);
}

static void add_stack(struct row_keys *keys, const struct stack *stack, bool has_lines)
{
	for (size_t i = stack->count; i--;) {
		if (keys->is_one_run)
			add_number(&keys->key, KEY(stack->locations[i]));
		else
			add_location(keys, stack->locations[i], has_lines);
	}
	add_text(&keys->key, NULL);
}

static void add_process(struct row_keys *keys, const struct process *process)
{
	if (keys->is_one_run)
		add_number(&keys->key, process->index);
	else
		add_name(keys, process->name);
}

static void add_cell(struct row_keys *keys, const struct column *column, union cell cell)
{
	if (column->type < CELL_TEXT) {
		add_number(&keys->key, cell.number);
	} else if (column->type == CELL_TEXT || !cell.text) {
		add_text(&keys->key, cell.text);
	} else if (column->type == CELL_STACK) {
		add_stack(keys, cell.stack, column->role == COLUMN_KEY);
	} else if (column->type == CELL_PROCESS) {
		add_process(keys, cell.process);
	} else if (column->type == CELL_THREAD) {
		add_process(keys, cell.thread->process);
		if (keys->is_one_run)
			add_number(&keys->key, cell.thread->tid);
		else
			add_name(keys, cell.thread->name);
	} else if (column->type == CELL_PREFORMATTED) {
		add_text(&keys->key, cell.preformatted->json);
	}
}

void row_keys_make(struct row_keys *keys, const struct table *table, union cell *row,
		   struct arena *arena)
{
	keys->key.size = keys->lines.size = 0;
	for (size_t i = 0; i < table->width; i++) {
		const struct column *column = &table->columns[i];

		if (!keys->is_one_run && is_loose_text(column) && row[i].text)
			row[i].text = without_varying_words(keys, row[i].text, arena);
		if (column_is_key(column))
			add_cell(keys, column, row[i]);
	}
}

void row_keys_free(struct row_keys *keys)
{
	dictionary_free(&keys->builds);
	dictionary_free(&keys->words);
	free(keys->key.data);
	free(keys->lines.data);
}
