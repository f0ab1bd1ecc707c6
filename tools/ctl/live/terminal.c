#include "tools/ctl/live/terminal.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "tools/common/io.h"
#include "tools/common/library.h"

#define NCURSES(function) FROM(CURSES, function)
#define ESCAPE_DELAY_MS 25

/* <term.h> would also define hundreds of lower-case macros. */
int setupterm(const char *name, int fd, int *error);

static WINDOW *window;
static pid_t guard;
static int guard_pipe;

static const char *capability(const char *name)
{
	return NCURSES(tigetstr)(name) ?: "";
}

char *terminal_check(void)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return xstrdup(
			"top needs a terminal for its input and output; use --json without one");
	if (library_load(LIBRARY_CURSES))
		return xstrdup(library_load(LIBRARY_CURSES));
	if (NCURSES(setupterm)(NULL, STDOUT_FILENO, &(int){ 0 }) == ERR || !*capability("cup"))
		return xformat("top cannot draw on a terminal of the type \"%s\"; set TERM, as to "
			       "xterm, or use --json",
			       getenv("TERM") ?: "");
	return NULL;
}

/* A shell may have taken the terminal back already, and then its own modes must stay. */
static _Noreturn void restore_unless_told(int fd, const struct termios *original,
					  const struct termios *own)
{
	char *reset = xformat("%s%s%s%s", capability("sgr0"), capability("rmkx"),
			      capability("cnorm"), capability("rmcup"));
	struct termios present;
	char byte;

	setsid();
	dup2(fd, STDIN_FILENO);
	close_fds(STDERR_FILENO, ~0U);
	if (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)) == 0) {
		if (tcgetattr(STDOUT_FILENO, &present) == 0 && present.c_lflag == own->c_lflag &&
		    present.c_iflag == own->c_iflag)
			tcsetattr(STDOUT_FILENO, TCSANOW, original);
		write_all(STDOUT_FILENO, reset, strlen(reset));
	}
	_exit(EXIT_SUCCESS);
}

static void start_guard(const struct termios *original)
{
	struct termios own = { 0 };
	int ends[2];

	tcgetattr(STDOUT_FILENO, &own);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return;
	guard = fork();
	if (!guard)
		restore_unless_told(ends[0], original, &own);
	close(ends[0]);
	guard_pipe = ends[1];
}

void terminal_open(void)
{
	struct termios original = { 0 };

	tcgetattr(STDOUT_FILENO, &original);
	setlocale(LC_CTYPE, "");
	window = NCURSES(initscr)();
	NCURSES(cbreak)();
	NCURSES(noecho)();
	start_guard(&original);
	NCURSES(keypad)(window, true);
	NCURSES(nodelay)(window, true);
	NCURSES(set_escdelay)(ESCAPE_DELAY_MS);
	NCURSES(curs_set)(0);
}

void terminal_close(void)
{
	NCURSES(endwin)();
	if (guard <= 0)
		return;
	send(guard_pipe, "", 1, MSG_NOSIGNAL);
	close(guard_pipe);
	TEMP_FAILURE_RETRY(waitpid(guard, NULL, 0));
}

int terminal_key(void)
{
	return NCURSES(wgetch)(window);
}

void terminal_erase(int *height, int *width)
{
	NCURSES(werase)(window);
	*height = NCURSES(getmaxy)(window);
	*width = NCURSES(getmaxx)(window);
}

/* Adds as much as fits, and returns its width. What the locale lacks becomes a question mark. */
static int add_fitting(struct buffer *out, const char *text, int room)
{
	int used = 0;

	while (*text) {
		wchar_t character = 0;
		size_t length = mbrtowc(&character, text, strlen(text), &(mbstate_t){ 0 });
		int width = length > MB_LEN_MAX ? -1 : wcwidth(character);

		if (used + (width < 0 ? 1 : width) > room)
			break;
		buffer_add(out, width < 0 ? "?" : text, width < 0 ? 1 : length);
		used += width < 0 ? 1 : width;
		text += length > MB_LEN_MAX ? 1 : length;
	}
	return used;
}

int terminal_width_of(const char *text)
{
	struct buffer fitting = { 0 };
	int width = add_fitting(&fitting, text, INT_MAX);

	free(fitting.data);
	return width;
}

void terminal_put(int line, int column, int width, unsigned int style, const char *text)
{
	struct buffer fitting = { 0 };

	width = MIN(width, NCURSES(getmaxx)(window) - column);
	if (width <= 0 || NCURSES(wmove)(window, line, column) == ERR)
		return;
	for (int used = add_fitting(&fitting, text, width); used < width; used++)
		buffer_add_byte(&fitting, ' ');
	NCURSES(wattrset)(window, (int)style);
	NCURSES(waddnstr)(window, fitting.data, (int)fitting.size);
	free(fitting.data);
}

void terminal_show(void)
{
	NCURSES(wrefresh)(window);
}
