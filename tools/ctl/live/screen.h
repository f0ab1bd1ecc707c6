/* The screen of `lttctf top`, and its keys. The terminal must be open. */
#ifndef LTTCTF_CTL_LIVE_SCREEN_H
#define LTTCTF_CTL_LIVE_SCREEN_H

#include "tools/live/sheet.h"

/* Starts with its first three members. */
struct screen {
	const struct figures *figures;
	const char *subject; /* printable */
	const struct view *view; /* NULL for the first that has rows */
	const char *message; /* the program's last line of output; printable, or NULL */
	const char *alarm; /* or NULL */

	bool is_paused;
	bool shows_totals;
	size_t sort_columns[VIEW_COUNT];
	bool is_reversed;
	char filter[64];
	bool is_typing; /* that filter */
	struct sheet sheet;
	const struct live_row *selected; /* NULL for whichever is first */
	size_t first_line; /* that is shown */
	size_t page_lines;
	int width;
	struct pairs
		details; /* the lines of a row's stacks or of the warnings, if those are open */
	size_t first_detail;
};

void screen_draw(struct screen *screen);

/* Returns false for the key that quits. */
bool screen_press(struct screen *screen, int key);

void screen_free(struct screen *screen);

#endif
