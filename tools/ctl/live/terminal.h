/* The whole terminal, through ncurses, which is loaded at first use. */
#ifndef LTTCTF_CTL_LIVE_TERMINAL_H
#define LTTCTF_CTL_LIVE_TERMINAL_H

/* Returns NULL, or a message for the caller to free. It changes nothing. */
char *terminal_check(void);

/* The terminal is put back as it was however the process ends, even by SIGKILL. */
void terminal_open(void);
void terminal_close(void);

/* Returns a character or a KEY_ of <curses.h>, or -1 if none has been pressed. A change of size is
 * KEY_RESIZE. */
int terminal_key(void);

/* Starts a new picture, and gives its size. */
void terminal_erase(int *height, int *width);

/* How many columns a printable text takes. */
int terminal_width_of(const char *text);

/* Writes printable text, cut or padded to `width` columns and to the edge of the screen. The
 * style is made of the A_ constants of <curses.h>. */
void terminal_put(int line, int column, int width, unsigned int style, const char *text);

void terminal_show(void);

#endif
