#include "linkage.h"

void other_unit(void)
{
	in_inline(2);
	in_static(2);
	TRACEPOINT(t, clash, (value, "two"), (more, 2.5));
#ifdef __cplusplus
	box<int, 3>{ -3 }.show();
	box<const char *, 3>{ "text" }.show();
#endif
}
