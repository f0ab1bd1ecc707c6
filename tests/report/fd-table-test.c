/* The shared tree of descriptors, against plain arrays that each process copies. */
#include "tests/unit/unit.h"

#include "tools/analysis/analyzers/fd-table.h"

#define NUMBERS 600
#define PROCESSES 4

struct model {
	struct fd_table table;
	struct description *open[NUMBERS];
	bool closes_on_exec[NUMBERS];
};

static void close_numbers(struct model *model, uint32_t first, uint32_t last, bool at_exec)
{
	fd_table_close(&model->table, first, last, at_exec);
	for (uint32_t fd = first; fd <= last && fd < NUMBERS; fd++) {
		model->closes_on_exec[fd] = true;
		model->open[fd] = at_exec ? model->open[fd] : NULL;
	}
}

static void take_step(struct model *model, const struct model *other, struct description *file)
{
	uint32_t fd = random() % (random() % 2 ? NUMBERS : 20);
	long choice = random() % 100;

	if (choice < 75) {
		model->open[fd] = file;
		model->closes_on_exec[fd] = random() % 4 == 0;
		fd_table_set(&model->table, fd, file, model->closes_on_exec[fd]);
	} else if (choice < 90) {
		close_numbers(model, fd, fd + random() % 3, random() % 2);
	} else if (choice < 92) {
		close_numbers(model, fd, random() % 2 ? UINT32_MAX : fd + 300, random() % 2);
	} else if (choice < 95) {
		model->table.execs++;
		for (fd = 0; fd < NUMBERS; fd++)
			model->open[fd] = model->closes_on_exec[fd] ? NULL : model->open[fd];
	} else if (model != other) {
		fd_table_free(&model->table);
		*model = *other;
		model->table = fd_table_copy(&other->table);
	}
}

static void copies_change_apart_and_release_all_they_held(void **state)
{
	static struct model models[PROCESSES];
	struct description *files[7];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		(files[i] = xcalloc(1, sizeof(**files)))->references = 1;
	for (int step = 0; step < 5000; step++) {
		take_step(&models[random() % PROCESSES], &models[random() % PROCESSES],
			  files[random() % ARRAY_SIZE(files)]);
		for (size_t at = 0; at < (size_t)PROCESSES * NUMBERS; at++)
			assert_ptr_equal(
				fd_table_find(&models[at / NUMBERS].table, at % NUMBERS).child,
				models[at / NUMBERS].open[at % NUMBERS]);
	}
	fd_table_set(&models[0].table, UINT32_MAX, files[0], false);
	assert_ptr_equal(fd_table_find(&models[0].table, UINT32_MAX).child, files[0]);
	for (size_t i = 0; i < PROCESSES; i++)
		fd_table_free(&models[i].table);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		assert_int_equal(files[i]->references, 1);
		description_unref(files[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(copies_change_apart_and_release_all_they_held),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
