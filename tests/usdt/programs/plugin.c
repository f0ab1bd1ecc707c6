#include <sys/sdt.h>

volatile int plugin_runs;

void run_plugin(int number)
{
	STAP_PROBE1(plugin, run, number);
	plugin_runs++;
}
