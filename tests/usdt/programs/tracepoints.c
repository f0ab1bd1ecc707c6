/* Tracepoints of each kind, as C and as C++. It prints how often a field was evaluated. */
#include <stdio.h>

#include <lttctf/tracepoint.h>

static int evaluations;

#ifdef __cplusplus
template <class T>
#else
typedef int T;
static
#endif
inline void order(T id)
{
	TRACEPOINT_SPAN(shop, order, id);
	TRACEPOINT(shop, tick);
}

int main(void)
{
	static const uint16_t list[] = { 4, 5, 6 };
	const char *text = "tea";
	int8_t small = -3;

	TRACEPOINT(shop, kinds, small, text, LTTCTF_STRUCT(pair, (wide, UINT64_MAX), (ratio, 1.5F)),
		   LTTCTF_SEQUENCE(list, list, 3), (count, ++evaluations));
	TRACEPOINT(shop, many, (a, 1), (b, text), (c, text), (d, text), (e, text), (f, text),
		   (g, text), (h, 8), (i, 9), (j, 10), (k, 11), (l, 12), (m, 13));
	if (TRACEPOINT_ENABLED(shop, guarded))
		TRACEPOINT(shop, guarded, small);
	for (int id = 7; id < 9; id++)
		order(id);
	printf("%d evaluations\n", evaluations);
	return 0;
}
