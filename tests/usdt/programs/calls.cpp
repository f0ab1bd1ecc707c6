/* Calls functions that leave in awkward ways, as each line of its input says. */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <ucontext.h>

#define APART __attribute__((noipa)) /* NOLINT(*-unknown-attributes): gcc builds this */

static ucontext_t home, fibre;

namespace shop
{
APART const char *label(const char *name, short a, int, int, int, int, long on_stack)
{
	return name + a + on_stack;
}
} // namespace shop

APART int depth(int n)
{
	volatile int below = n ? depth(n - 1) : 0;

	return below + 1;
}

APART int callee(int n)
{
	return n * 3;
}

APART int passes_on(int n)
{
	return callee(n + 1);
}

APART long leaves_module(const char *text)
{
	return strtol(text, nullptr, 10);
}

/* clang makes such tail calls. */
__asm__(".pushsection .text\n"
	".type branches_away, @function\n"
	"branches_away: .cfi_startproc\n"
	"test %edi, %edi; jnz abs@PLT; ret\n"
	".cfi_endproc\n"
	".size branches_away, . - branches_away\n"
	".popsection");

APART int thrower(int n)
{
	if (n)
		throw std::runtime_error("thrown");
	return 8;
}

APART int yields(int n)
{
	swapcontext(&fibre, &home);
	return n;
}

APART double halve(double x, int n)
{
	return x / 2 + n;
}

static void run_fibre()
{
	static char stack[65536];

	getcontext(&fibre);
	fibre.uc_stack = { stack, 0, sizeof(stack) };
	fibre.uc_link = &home;
	makecontext(
		&fibre, [] { printf("%d ", yields(5)); }, 0);
	swapcontext(&home, &fibre);
	callee(1);
	swapcontext(&home, &fibre);
}

int main()
{
	for (char line[64]; scanf("%63s", line) == 1; fflush(stdout)) {
		if (strcmp(line, "plain") == 0)
			printf("%s %d %d", shop::label("a label", -1, 0, 0, 0, 0, 3), depth(2),
			       passes_on(1));
		if (strcmp(line, "partial") == 0)
			printf("%ld %g", leaves_module("12"), halve(3, 1));
		if (strcmp(line, "fibre") == 0)
			run_fibre();
		for (int n = 1; n >= 0 && strcmp(line, "throw") == 0; n--) {
			try {
				printf("%d", thrower(n));
			} catch (const std::exception &error) {
				printf("%s ", error.what());
			}
		}
		puts("");
	}
}
