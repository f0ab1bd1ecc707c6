/* What is read from /proc, against what the process knows of itself. */
#include <errno.h>
#include <grp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/unit.h"
#include "tools/common/procfs.h"
#include "tools/common/task.h"

static void no_name_of_a_thread_moves_the_other_fields(void **unused)
{
	uint64_t seed = 1;

	(void)unused;
	for (int round = 0; round < 200; round++) {
		char name[16] = "\nPPid:\t1\n) Z 1";
		struct task task;

		if (round)
			random_text(&seed, name, sizeof(name), "() \n\t\\:1R");
		prctl(PR_SET_NAME, name);
		assert_true(task_read_stat(getpid(), &task));
		assert_string_equal(task.name, name);
		assert_int_equal(task.state, 'R');
		assert_int_equal(task.parent, getppid());
		assert_true(task_read_status(getpid(), &task));
		assert_int_equal(task.state, 'R');
		assert_int_equal(task.parent, getppid());
		assert_int_equal(task.uid, geteuid());
	}
}

/* Only root can join the groups. */
static void what_follows_a_long_list_of_groups_is_read(void **unused)
{
	static gid_t groups[4000];
	struct task task;
	sigset_t blocked;

	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		groups[i] = 60000 + i;
	assert_true(setgroups(ARRAY_SIZE(groups), groups) == 0 || errno == EPERM ||
		    errno == EINVAL);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	assert_true(task_read_status(getpid(), &task));
	assert_int_equal(task.blocked, 1U << (SIGUSR1 - 1));
}

static void a_child_is_listed_and_has_its_status_until_it_is_reaped(void **unused)
{
	struct id_list children = { 0 };
	pid_t child = fork();
	struct task task;
	siginfo_t info;

	(void)unused;
	if (!child)
		_exit(7);
	waitid(P_PID, child, &info, WEXITED | WNOWAIT);
	task_list_children(getpid(), &children);
	assert_int_equal(children.count, 1);
	assert_int_equal(children.items[0], child);
	assert_true(task_read(child, &task) && task_has_ended(&task));
	assert_int_equal(procfs_exit_status(child), W_EXITCODE(7, 0));
	assert_int_equal(procfs_exit_status(getpid()), PROCFS_STILL_RUNS);
	waitpid(child, NULL, 0);
	assert_false(task_read(child, &task));
	assert_int_equal(procfs_exit_status(child), -1);
	free(children.items);
}

static bool is_same_mapping(const struct procfs_mapping *found, void *context)
{
	const struct procfs_mapping *wanted = context;

	return found->start == wanted->start && found->size == wanted->size &&
	       found->offset == wanted->offset && found->inode == wanted->inode &&
	       !found->is_executable && strcmp(found->path, wanted->path) == 0;
}

static void a_mapping_has_its_numbers_and_its_whole_path(void **unused)
{
	const size_t page = getpagesize();
	int fd = memfd_create("two  words", 0);
	void *start = mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, fd, (off_t)(10 * page));
	struct procfs_mapping wanted = { (uintptr_t)start, 2 * page, 10 * page,
					 .path = "/memfd:two  words (deleted)" };
	struct stat status;

	(void)unused;
	fstat(fd, &status);
	wanted.inode = status.st_ino;
	assert_int_equal(procfs_visit_mappings(getpid(), is_same_mapping, &wanted), true);
	munmap(start, 2 * page);
	close(fd);
	assert_int_equal(procfs_visit_mappings(getpid(), is_same_mapping, &wanted), false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_name_of_a_thread_moves_the_other_fields),
		cmocka_unit_test(what_follows_a_long_list_of_groups_is_read),
		cmocka_unit_test(a_child_is_listed_and_has_its_status_until_it_is_reaped),
		cmocka_unit_test(a_mapping_has_its_numbers_and_its_whole_path),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
