#include <pthread.h>

#include "tests/unit/unit.h"
#include "tools/sessiond/collector/process-table.h"

#define FILES 20000

static struct process_table table;
static pthread_barrier_t start;

static void *add_all_files(void *unused)
{
	process_table_register_thread();
	pthread_barrier_wait(&start);
	for (int i = 0; i < FILES; i++) {
		char name[32];

		snprintf(name, sizeof(name), LTTCTF_BUFFER_PREFIX "%d-0", i);
		process_table_add_file(&table, name, false);
	}
	process_table_unregister_thread();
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
	process_table_open(&table, -1);
	pthread_barrier_init(&start, NULL, 2);
	assert_int_equal(pthread_create(&other, NULL, add_all_files, NULL), 0);
	add_all_files(NULL);
	pthread_join(other, NULL);
	process_table_register_thread();
	process_table_walk(&table, count_process, &count);
	process_table_close(&table);
	process_table_unregister_thread();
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
