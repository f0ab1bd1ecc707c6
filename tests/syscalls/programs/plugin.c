#include <sys/syscall.h>

void plugin_mark(void)
{
	long number = SYS_getsid;

	__asm__ volatile("syscall" : "+a"(number) : "D"(1000000007) : "rcx", "r11");
}
