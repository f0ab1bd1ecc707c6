#include "linkage.h"

#ifndef __cplusplus
extern inline void in_inline(int unit);
#endif

__attribute__((constructor)) static void before_main(void)
{
	TRACEPOINT(t, constructor);
}

__attribute__((destructor)) static void after_main(void)
{
	TRACEPOINT(t, destructor);
}

__attribute__((visibility("hidden"))) void never_called(void);

void never_called(void)
{
	TRACEPOINT(t, never_called, LTTCTF_BITS(bit, 1U, 1));
}

int main(void)
{
	in_inline(1);
	in_static(1);
	TRACEPOINT(t, clash, (value, 1));
#ifdef __cplusplus
	box<int, 3>{ -1 }.show();
	box<int, 4>{ -2 }.show();
#endif
	other_unit();
	return 0;
}
