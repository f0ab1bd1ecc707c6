#include <lttctf/tracepoint.h>

int main(void)
{
	TRACEPOINT(app, here);
	return 0;
}
