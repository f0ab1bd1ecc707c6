#include "tools/ctl/live/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <limits.h>
#include <sys/param.h>

#include "tools/common/quote.h"
#include "tools/common/units.h"
#include "tools/ctl/live/terminal.h"
#include "tools/live/row-stacks.h"

enum { TITLE_LINE, TABS_LINE, ALARM_LINE, HEADING_LINE, FIRST_ROW_LINE };
#define BOTTOM_LINES 2
#define GAP 2
#define MIN_LABEL_WIDTH 20
#define ESCAPE 27
#define DELETE 127

static const struct view *shown_view(const struct screen *screen)
{
	for (size_t i = 0; !screen->view && i < VIEW_COUNT; i++) {
		if (screen->figures->rows[i].count)
			return &views[i];
	}
	return screen->view ?: views;
}

/* Frees the text, and returns the column after it. */
static int put(int line, int column, attr_t style, char *text)
{
	int width = terminal_width_of(text);

	terminal_put(line, column, width, style, text);
	free(text);
	return column + width;
}

/* What matters most comes first, for a narrow terminal. */
static void draw_title(const struct screen *screen)
{
	const struct figures *figures = screen->figures;
	unsigned int seconds = (unsigned int)(figures->elapsed_ns / 1000000000);
	uint64_t rate = (uint64_t)(figures_per_second(figures, (int64_t)figures->new_events) + 0.5);
	int column = put(TITLE_LINE, 0, A_BOLD, xstrdup("lttctf top")) + GAP;

	if (screen->is_paused)
		column = put(TITLE_LINE, column, A_REVERSE, xstrdup(" PAUSED ")) + GAP;
	column = put(TITLE_LINE, column, figures->lost ? A_REVERSE | A_BOLD : A_NORMAL,
		     xformat("%s lost", format_count(figures->lost).text));
	put(TITLE_LINE, column + GAP, A_NORMAL,
	    xformat("%s events/s  %u:%02u  %s", format_count(rate).text, seconds / 60, seconds % 60,
		    screen->subject));
}

static void draw_tabs(const struct screen *screen)
{
	int column = 0;

	for (size_t i = 0; i < VIEW_COUNT; i++)
		column = put(TABS_LINE, column,
			     &views[i] == shown_view(screen) ? A_REVERSE : A_NORMAL,
			     xformat("%zu %s", i + 1, views[i].name)) +
			 GAP;
}

/* The most urgent comes first. */
static struct pairs list_warnings(const struct screen *screen)
{
	uint64_t lost = screen->figures->new_lost;
	struct pairs warnings = { 0 };

	if (screen->alarm)
		pairs_add(&warnings, "warning", screen->alarm);
	if (lost)
		pairs_adopt(
			&warnings, "warning",
			xformat("%s lost in this interval; raise --buffer-size, or choose fewer "
				"events with -e",
				format_count(lost).text));
	if (screen->figures->has_sampled_heap && shown_view(screen) == view_named("heap"))
		pairs_add(&warnings, "warning",
			  "These are estimates, from samples of the allocations.");
	figures_add_warnings(screen->figures, &warnings);
	return warnings;
}

static void draw_alarm(const struct screen *screen, int width)
{
	static const char more[] = " ... w shows all";
	struct pairs warnings = list_warnings(screen);
	int end = warnings.count ?
			  put(ALARM_LINE, 0, A_BOLD, quote_for_terminal(warnings.items[0].value)) :
			  0;

	if (warnings.count > 1 || end > width)
		put(ALARM_LINE, MAX(MIN(end, width - (int)strlen(more)), 0), A_NORMAL,
		    xstrdup(more));
	pairs_free(&warnings);
}

static size_t selected_line(const struct screen *screen)
{
	for (size_t i = 0; i < screen->sheet.count; i++) {
		if (screen->sheet.lines[i].row == screen->selected)
			return i;
	}
	return 0;
}

static attr_t style_of(const struct screen *screen, size_t line)
{
	return line == selected_line(screen) ? A_REVERSE : A_NORMAL;
}

static char *heading_of(const struct sheet *sheet, size_t column, const char *title)
{
	if (column != sheet->sort_column)
		return xstrdup(title);
	return xformat("%s%s", sheet->is_reversed == (column == sheet->width) ? "v" : "^", title);
}

/* Returns its width, or 0 if that is more than the room. */
static int draw_figures(const struct screen *screen, size_t index, int column, int room,
			size_t count)
{
	const struct sheet *sheet = &screen->sheet;
	const struct sheet_column *own = &sheet->columns[index];
	char **texts = xcalloc(count + 1, sizeof(*texts));
	/* The usual width of a duration or a size, so that the columns keep still. */
	int width = own->type == CELL_COUNT ? 6 : 8;

	for (size_t i = 0; i <= count; i++) {
		texts[i] =
			i ? sheet_value_text(
				    own, sheet->lines[screen->first_line + i - 1].values[index]) :
			    heading_of(sheet, index, own->title);
		width = MAX(width, (int)strlen(texts[i]));
	}
	width = width + GAP <= room ? width + GAP : 0;
	for (size_t i = 0; i <= count; i++) {
		if (width)
			put(HEADING_LINE + (int)i, column,
			    i ? style_of(screen, screen->first_line + i - 1) : A_BOLD,
			    xformat("%*s%*s", width - GAP, texts[i], GAP, ""));
		free(texts[i]);
	}
	free(texts);
	return width;
}

/* The end of a path says more than its start. */
static const char *fit_label(const char *label, int width, struct buffer *scratch)
{
	if (*label != '/' || terminal_width_of(label) <= width)
		return label;
	while (*label && terminal_width_of(label) + (int)strlen("...") > width)
		label += printable_length(label) ?: 1;
	scratch->size = 0;
	buffer_add_text(scratch, "...");
	buffer_add(scratch, label, strlen(label) + 1);
	return scratch->data;
}

static void draw_labels(const struct screen *screen, int column, int screen_width, size_t count)
{
	const struct sheet_line *lines = screen->sheet.lines + screen->first_line;
	const struct view *view = shown_view(screen);
	struct buffer scratch = { 0 };

	FOR_EACH_LABEL(at, view) {
		const char *title = view->labels[at].title;
		char *heading =
			heading_of(&screen->sheet, at ? SIZE_MAX : screen->sheet.width, title);
		int width = view->labels[at + 1].key ? (int)strlen(heading) : screen_width;

		for (size_t i = 0; i < count; i++)
			width = MAX(width, terminal_width_of(lines[i].row->labels[at]));
		width = MIN(width, screen_width - column);
		terminal_put(HEADING_LINE, column, width, A_BOLD, heading);
		for (size_t i = 0; i < count; i++)
			terminal_put(FIRST_ROW_LINE + (int)i, column, width + GAP,
				     style_of(screen, screen->first_line + i),
				     fit_label(lines[i].row->labels[at], width, &scratch));
		column += width + GAP;
		free(heading);
	}
	free(scratch.data);
}

static void draw_rows(struct screen *screen, int width)
{
	const struct view *view = shown_view(screen);
	struct sheet *sheet = &screen->sheet;
	size_t selected;
	size_t count;
	int column = 0;
	int taken = 1;

	free(sheet->lines);
	*sheet = sheet_make(screen->figures, view,
			    &(struct sheet_choice){ screen->shows_totals, screen->filter,
						    screen->sort_columns[view - views],
						    screen->is_reversed });
	selected = selected_line(screen);
	count = MIN(sheet->count, screen->page_lines);
	screen->first_line = MIN(MIN(screen->first_line, selected), sheet->count - count);
	if (count && selected >= screen->first_line + count)
		screen->first_line = selected + 1 - count;
	for (size_t i = 0; i < sheet->width && taken; i++, column += taken)
		taken = draw_figures(screen, i, column, width - column - MIN_LABEL_WIDTH, count);
	draw_labels(screen, column, width, count);
	if (!count)
		terminal_put(FIRST_ROW_LINE, 0, width, A_NORMAL,
			     figures_rows(screen->figures, view)->count ?
				     "No row matches the filter. Esc clears it." :
				     view->if_empty);
}

/* The first line is their title. */
static void draw_details(const struct screen *screen, int width)
{
	const struct pairs *lines = &screen->details;

	terminal_put(HEADING_LINE, 0, width, A_REVERSE, lines->items[0].value);
	for (size_t i = 0; i < screen->page_lines && screen->first_detail + i + 1 < lines->count;
	     i++) {
		const struct pair *line = &lines->items[screen->first_detail + i + 1];
		bool is_frame = pair_is(line, "frame");

		terminal_put(FIRST_ROW_LINE + (int)i, is_frame ? 2 * GAP : 0, width,
			     pair_is(line, "heading") ? A_BOLD : A_NORMAL, line->value);
	}
}

static void draw_keys(const struct screen *screen, int line, int width)
{
	char *filter = quote_for_terminal(screen->filter);
	char *text;

	if (screen->is_typing)
		text = xformat("Filter: %s_", filter);
	else if (screen->details.count)
		text = xstrdup("Esc back  Up/Down scroll  q quit");
	else
		text = xformat("Tab view  s sort  r reverse  /%s  t %s  p %s  Enter stacks  q quit",
			       *filter ? filter : " filter",
			       screen->shows_totals ? "rates" : "totals",
			       screen->is_paused ? "resume" : "pause");
	terminal_put(line, 0, width, A_REVERSE, text);
	free(filter);
	free(text);
}

void screen_draw(struct screen *screen)
{
	int height;
	int width;

	terminal_erase(&height, &width);
	screen->width = width;
	screen->page_lines = MAX(height - FIRST_ROW_LINE - BOTTOM_LINES, 1);
	draw_title(screen);
	draw_tabs(screen);
	draw_alarm(screen, width);
	if (screen->details.count)
		draw_details(screen, width);
	else
		draw_rows(screen, width);
	if (screen->message && height > FIRST_ROW_LINE + BOTTOM_LINES)
		terminal_put(height - 2, 0, width, A_DIM, screen->message);
	if (height > FIRST_ROW_LINE + 1)
		draw_keys(screen, height - 1, width);
	terminal_show();
}

static void open_stacks(struct screen *screen)
{
	if (!screen->sheet.count)
		return;
	screen->view = shown_view(screen);
	screen->selected = screen->sheet.lines[selected_line(screen)].row;
	screen->first_detail = 0;
	pairs_adopt(&screen->details, "title",
		    xformat("Stacks of %s", screen->selected->labels[0]));
	row_stacks_add(&screen->details, screen->figures->feed, screen->view, screen->selected);
	if (screen->details.count == 1)
		pairs_add(
			&screen->details, "heading",
			"There are none. They need --stacks, and are kept only of recent processes.");
}

/* Breaks it at spaces, where there are any. */
static void add_wrapped(struct pairs *lines, const char *text, size_t width)
{
	while (*text) {
		const char *space = strlen(text) > width ? memrchr(text, ' ', width + 1) : NULL;
		size_t length = space ? (size_t)(space - text) : strlen(text);

		pairs_adopt(lines, "text", must_have(strndup(text, length)));
		text += length + (space != NULL);
	}
	pairs_add(lines, "text", "");
}

static void open_warnings(struct screen *screen)
{
	struct pairs warnings = list_warnings(screen);

	screen->first_detail = 0;
	pairs_add(&screen->details, "title", warnings.count ? "Warnings" : "There are no warnings");
	FOR_EACH_PAIR(warning, &warnings) {
		char *text = quote_for_terminal(warning->value);

		add_wrapped(&screen->details, text, (size_t)screen->width);
		free(text);
	}
	pairs_free(&warnings);
}

/* Where the key leads from this one of so many lines. */
static size_t moved(const struct screen *screen, int key, size_t line, size_t count)
{
	size_t step = key == KEY_PPAGE || key == KEY_NPAGE ? screen->page_lines : 1;

	if (key == KEY_HOME || key == KEY_END)
		step = count;
	if (key == KEY_UP || key == 'k' || key == KEY_PPAGE || key == KEY_HOME)
		return line - MIN(line, step);
	if (key == KEY_DOWN || key == 'j' || key == KEY_NPAGE || key == KEY_END)
		return MIN(line + step, count - 1);
	return line;
}

static void move_selection(struct screen *screen, int key)
{
	size_t from = selected_line(screen);
	size_t to = screen->sheet.count ? moved(screen, key, from, screen->sheet.count) : from;

	if (to != from)
		screen->selected = to ? screen->sheet.lines[to].row : NULL;
}

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static void type_filter(struct screen *screen, int key)
{
	size_t length = strlen(screen->filter);

	screen->is_typing = !is_enter(key) && key != ESCAPE;
	if (key == ESCAPE) {
		length = 0;
	} else if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
		while (length && (screen->filter[--length] & 0xc0) == 0x80)
			continue;
	} else if (key >= ' ' && key <= UCHAR_MAX && length + 1 < sizeof(screen->filter)) {
		screen->filter[length++] = (char)key;
	}
	screen->filter[length] = '\0';
}

static void choose_view(struct screen *screen, size_t index)
{
	screen->view = &views[index % VIEW_COUNT];
	screen->selected = NULL;
	pairs_free(&screen->details);
}

static void press_in_rows(struct screen *screen, int key)
{
	size_t *sort_column = &screen->sort_columns[shown_view(screen) - views];

	if (key == 's' || key == '>')
		*sort_column = screen->sheet.sort_column + 1;
	else if (key == 'S' || key == '<')
		*sort_column = screen->sheet.sort_column + screen->sheet.width;
	else if (key == 'r')
		screen->is_reversed = !screen->is_reversed;
	else if (key == 't')
		screen->shows_totals = !screen->shows_totals;
	else if (key == '/')
		screen->is_typing = true;
	else if (key == ESCAPE)
		screen->filter[0] = '\0';
	else if (key == 'w')
		open_warnings(screen);
	else if (is_enter(key))
		open_stacks(screen);
	else
		move_selection(screen, key);
}

bool screen_press(struct screen *screen, int key)
{
	size_t view = (size_t)(shown_view(screen) - views);
	size_t detail_lines = screen->details.count;

	if (screen->is_typing)
		type_filter(screen, key);
	else if (key == 'q')
		return false;
	else if (key >= '1' && key < '1' + VIEW_COUNT)
		choose_view(screen, (size_t)key - '1');
	else if (key == '\t' || key == KEY_RIGHT)
		choose_view(screen, view + 1);
	else if (key == KEY_BTAB || key == KEY_LEFT)
		choose_view(screen, view + VIEW_COUNT - 1);
	else if (key == 'p' || key == ' ')
		screen->is_paused = !screen->is_paused;
	else if (!detail_lines)
		press_in_rows(screen, key);
	else if (key == ESCAPE || is_enter(key))
		pairs_free(&screen->details);
	else
		screen->first_detail = moved(
			screen, key, screen->first_detail,
			detail_lines > screen->page_lines ? detail_lines - screen->page_lines : 1);
	return true;
}

void screen_free(struct screen *screen)
{
	pairs_free(&screen->details);
	free(screen->sheet.lines);
}
