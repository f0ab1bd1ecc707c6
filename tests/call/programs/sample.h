/* A library to trace. The tests also give this file to --call. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define SAMPLE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { RED, GREEN = -2 } colour;

SAMPLE_API int add(int left, int right);
SAMPLE_API int8_t narrow(signed char a, unsigned char b, short c, uint16_t d, bool e, colour f);
SAMPLE_API uint64_t wide(long long a, unsigned long b, ssize_t c, uint32_t d);
SAMPLE_API float halve(float x);
SAMPLE_API double spill(int a, double b, int c, double d, int e, double f, int g, double h, int i,
			double j, int k, double l, short m, double n, int o, double p, float q,
			const char *r);
SAMPLE_API const char *echo(const char *text);
SAMPLE_API char *fill(char *buffer);
SAMPLE_API int swap_errno(int);
SAMPLE_API void call_back(void (*callback)(void));

#ifdef __cplusplus
}
#endif

#endif
