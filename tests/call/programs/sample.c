#include "sample.h"

#include <errno.h>
#include <string.h>

int add(int left, int right)
{
	return left + right;
}

int8_t narrow(signed char a, unsigned char b, short c, uint16_t d, bool e, colour f)
{
	return (int8_t)(a + b + c + d + e + f);
}

uint64_t wide(long long a, unsigned long b, ssize_t c, uint32_t d)
{
	return a + b + c + d;
}

float halve(float x)
{
	return x / 2;
}

double spill(int a, double b, int c, double d, int e, double f, int g, double h, int i, double j,
	     int k, double l, short m, double n, int o, double p, float q, const char *r)
{
	return a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + *r;
}

const char *echo(const char *text)
{
	return text;
}

char *fill(char *buffer)
{
	return memcpy(buffer, "full", sizeof("full"));
}

int swap_errno(int value)
{
	int old = errno;

	errno = value;
	return old;
}

void call_back(void (*callback)(void))
{
	callback();
}

#ifdef CALLS_AT_LOAD
__attribute__((constructor)) static void call_at_load(void)
{
	add(40, 2);
}
#endif
