#include "tools/analysis/tables/row-keys.h"

#include <ctype.h>
#include <endian.h>

#include "tools/symbols/binary.h"
#include "tools/symbols/function.h"
#include "tools/text/format.h"

#define DIGITS "0123456789"
/* The default of net.ipv4.ip_local_port_range starts here. */
#define FIRST_EPHEMERAL_PORT 32768
/* A name that came from the kernel is cut to this length. */
#define MAX_THREAD_NAME 15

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

static bool is_temporary(const char *path)
{
	static const char *const marks[] = { "/tmp", "/temp/", "/_temp/", "/dev/shm/", ".tmp." };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		if (strstr(path, marks[i]))
			return true;
	}
	return strcmp(strrchr(path, '.') ?: "", ".tmp") == 0;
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
	bool may_be_generated = is_temporary(text);
	struct buffer out = { 0 };
	size_t length;

	for (const char *at = text; *at; at += length ?: 1) {
		length = word_length(at);
		if (length && (is_chosen_by_system(text, at, length) ||
			       (may_be_generated && looks_generated(at, length) &&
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

	if (!first || strncmp(name, first->name, MAX_THREAD_NAME) != 0)
		buffer_add(&keys->key, name, strnlen(name, MAX_THREAD_NAME));
	buffer_add_byte(&keys->key, '\0');
}

/* What the other run has of a module. */
enum counterpart { SAME_BUILD = 1, OTHER_BUILD, NAMELESS_BUILD };

static enum counterpart counterpart_of(struct row_keys *keys, struct module *module)
{
	uint64_t *known = map_get(&keys->modules, KEY(module));

	if (*known)
		return *known;
	*known = OTHER_BUILD;
	FOR_EACH_VALUE(struct module, other, &keys->other->analysis->symbols.modules) {
		if (*module->build_id && strcmp(module->build_id, other->build_id) == 0)
			return *known = !binary_of(module) == !binary_of(other) ? SAME_BUILD :
										  NAMELESS_BUILD;
		if (strcmp(module->name, other->name) == 0 && !binary_of(other))
			*known = NAMELESS_BUILD;
	}
	return *known;
}

/* A version may follow the dot. */
static void add_module(struct row_keys *keys, const struct module *module)
{
	char *stem = must_have(strndup(module->name, strcspn(module->name, ".")));

	add_name(keys, stem);
	free(stem);
}

static void add_location(struct row_keys *keys, struct location *location, bool has_lines)
{
	struct module *module = location->module;
	enum counterpart counterpart = module ? counterpart_of(keys, module) : OTHER_BUILD;
	struct buffer *lines = counterpart == SAME_BUILD ? &keys->key : &keys->lines;
	bool has_names = counterpart != NAMELESS_BUILD;
	const struct frame *frames;
	uint64_t offset;
	size_t count;

	if (!module)
		return add_text(&keys->key, location->frames->function);
	frames = has_lines && has_names ? location_frames(location, &count) : NULL;
	if (frames && frames->line) {
		while (count--) {
			add_text(&keys->key, frames[count].function);
			add_number(lines, frames[count].line);
		}
		return;
	}
	if (counterpart == SAME_BUILD || (has_names && location_symbol(location, &offset)))
		add_text(&keys->key, location_function(module->symbols, location)->name);
	else
		add_module(keys, module);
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
	add_text(&keys->key, stack->is_truncated ? "..." : NULL);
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
	map_free(&keys->modules);
	dictionary_free(&keys->words);
	free(keys->key.data);
	free(keys->lines.data);
}
