#include <pthread.h>

#include "tests/unit/unit.h"
#include "tools/sessiond/collector/process-table.h"

#define FILES 20000

static struct fleet fleet;
static pthread_barrier_t start;

static void *notice_all(void *unused)
{
	fleet_register_thread();
	pthread_barrier_wait(&start);
	for (int i = 0; i < FILES; i++) {
		char name[32];

		snprintf(name, sizeof(name), LTTCTF_BUFFER_PREFIX "%d-0", i);
		fleet_notice_file(&fleet, name, false);
	}
	fleet_unregister_thread();
	return unused;
}

static void count_process(struct process *process, void *count)
{
	(void)process;
	++*(int *)count;
}

static void a_file_that_both_threads_notice_is_collected_once(void **state)
{
	pthread_t other;
	int count = 0;

	(void)state;
	fleet_open(&fleet, -1);
	pthread_barrier_init(&start, NULL, 2);
	assert_int_equal(pthread_create(&other, NULL, notice_all, NULL), 0);
	notice_all(NULL);
	pthread_join(other, NULL);
	fleet_register_thread();
	fleet_walk(&fleet, count_process, &count);
	fleet_close(&fleet);
	fleet_unregister_thread();
	assert_int_equal(count, FILES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_that_both_threads_notice_is_collected_once),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
