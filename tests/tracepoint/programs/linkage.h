/* Tracepoints in code that is compiled more than once. */
#ifndef LINKAGE_H
#define LINKAGE_H

#include <lttctf/tracepoint.h>

inline void in_inline(int unit)
{
	TRACEPOINT_SPAN(t, in_inline, LTTCTF_ENUM(unit, unit, (main, 1), (other, 2)));
}

static inline void in_static(int unit)
{
	TRACEPOINT(t, in_static, unit);
}

#ifdef __cplusplus
template <class T, int Limit> struct box {
	T value;

	void show() const
	{
		TRACEPOINT_SPAN(t, in_template, value,
				LTTCTF_ENUM(limit, Limit, (low, 0, Limit - 1), (own, Limit)));
		[this](int extra) { TRACEPOINT(t, in_lambda, value, extra); }(Limit);
	}
};
#endif

void other_unit(void);

#endif
