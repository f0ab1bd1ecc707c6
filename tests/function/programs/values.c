/* Arguments and results of every class of the calling convention. */
#include <immintrin.h>
#include <stdarg.h>

#include "cases.h"

struct pair {
	long low, high;
};

KEPT static int parse(const char *text)
{
	return atoi(text) + 1;
}

KEPT static double mix(char a, float b, long c, double d, int e, int f, int g, int h, int i,
		       short j)
{
	return a + b + (double)c + d + e + f + g + h + i + j;
}

KEPT static long double extend(long double value)
{
	return value * 3;
}

KEPT static struct pair swap(struct pair pair)
{
	return (struct pair){ pair.high, pair.low };
}

KEPT static double add_all(int count, ...)
{
	double sum = 0;
	va_list rest;

	va_start(rest, count);
	while (count--)
		sum += va_arg(rest, double);
	va_end(rest);
	return sum;
}

__attribute__((target("avx"))) KEPT static __m256d widen(__m256d left, __m256d right)
{
	return left + right;
}

__attribute__((target("avx"))) static void print_wide(void)
{
	__m256d sum = widen((__m256d){ 1, 2, 3, 4 }, (__m256d){ 10, 20, 30, 40 });

	printf("%g %g %g %g\n", sum[0], sum[1], sum[2], sum[3]);
}

static __attribute__((noinline)) int scale(int value, int factor)
{
	printf("%d\n", value * factor);
	return value;
}

KEPT static int quick_answer(void)
{
	return 42;
}

__attribute__((used)) static int (*choose_answer(void))(void)
{
	return quick_answer;
}

int answer(void) __attribute__((ifunc("choose_answer")));

int main(int argc, char **argv)
{
	struct pair pair = swap((struct pair){ 1, 2 });

	(void)argv;
	printf("%d ", parse("41"));
	printf("%d\n", parse("-8"));
	printf("%g\n", mix(-1, 2.5F, 3, 4.25, 5, 6, 7, 8, 9, -10));
	printf("%Lg %ld %ld\n", extend(1.5L), pair.low, pair.high);
	printf("%g %d\n", add_all(10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.), answer());
	if (__builtin_cpu_supports("avx"))
		print_wide();
	return scale(argc, 3) + scale(argc + 1, 3) - 3;
}
