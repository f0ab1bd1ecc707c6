#include "tools/ctl/trace/report-recording.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/analysis/tables/report.h"
#include "tools/common/io.h"
#include "tools/common/message.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/target/needs.h"

#define UNMATCHED_PREFIX "no event matched \""

/* The daemon of a killed recording may still be adding files. */
#define REMOVAL_TRIES 100
#define REMOVAL_PAUSE_US 10000

static const int forwarded_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

/* This process outlives report and record however they end, so that no trace is left behind. */
static __attribute__((noreturn)) void remove_when_pipe_closes(const char *directory,
							      int cleaner_pipe)
{
	char byte;

	setsid();
	dup2(cleaner_pipe, STDIN_FILENO);
	close_fds(STDIN_FILENO + 1, ~0U);
	while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
		continue;
	for (int try = 0; try < REMOVAL_TRIES; try++) {
		remove_directory_contents(directory);
		if (rmdir(directory) == 0 || errno != ENOTEMPTY)
			break;
		usleep(REMOVAL_PAUSE_US);
	}
	_exit(EXIT_SUCCESS);
}

bool report_recording_prepare(struct report_recording *recording)
{
	const char *parent = getenv("TMPDIR");
	int ends[2];

	parent = parent && *parent ? parent : "/var/tmp";
	if (recording->kept_directory) {
		recording->directory = xstrdup(recording->kept_directory);
		return true;
	}
	recording->directory = xformat("%s/lttctf-report-XXXXXX", parent);
	if (!mkdtemp(recording->directory)) {
		say("cannot make a directory in %s: %s; set TMPDIR, or use --keep-trace", parent,
		    strerror(errno));
		return false;
	}
	if (pipe2(ends, O_CLOEXEC) || (recording->cleaner_pid = fork()) < 0) {
		say("cannot start a process: %s; check ulimit -u and ulimit -n", strerror(errno));
		rmdir(recording->directory);
		return false;
	}
	if (!recording->cleaner_pid)
		remove_when_pipe_closes(recording->directory, ends[0]);
	close(ends[0]);
	recording->cleaner_pipe = ends[1];
	return true;
}

static const struct report_recording *current_recording;

/* Hides record's summary line, which would name a directory that is about to be removed. */
static bool should_show_message(const char *line)
{
	if (current_recording->default_patterns &&
	    strncmp(line, UNMATCHED_PREFIX, strlen(UNMATCHED_PREFIX)) == 0)
		return false;
	if ((!current_recording->program || strstr(line, NOTICE_OF_NO_SAMPLES)) &&
	    !notice_bears_on(line, true, current_recording->kind))
		return false;
	return current_recording->kept_directory || !strstr(line, " lost") ||
	       !strstr(line, current_recording->directory);
}

static __attribute__((noreturn)) void become_record(const struct report_recording *recording,
						    pid_t parent, struct record_result *result)
{
	struct arguments arguments = { &record_command, recording->options,
				       .operands = recording->program };

	while (arguments.operands && arguments.operands[arguments.count])
		arguments.count++;
	/* Nothing else would ever end the recording of a running process. */
	if (!recording->program && (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent))
		_exit(EXIT_OWN_FAILURE);
	current_recording = recording;
	say_filter = should_show_message;
	exit(record_run(&arguments, result));
}

/* A signal from the terminal has reached record already, so it is not forwarded. */
static int wait_and_forward_signals(pid_t child, const sigset_t *signals)
{
	siginfo_t info;
	int status = 0;

	while (waitpid(child, &status, WNOHANG) == 0) {
		if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD &&
		    info.si_code != SI_KERNEL)
			kill(child, info.si_signo);
	}
	while (sigtimedwait(signals, &info, &(struct timespec){ 0 }) > 0)
		continue;
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_OWN_FAILURE;
}

static int run_record(const struct report_recording *recording, struct record_result *result)
{
	sighandler_t child_handler = signal(SIGCHLD, SIG_DFL);
	int status = EXIT_OWN_FAILURE;
	sigset_t signals, old_mask;
	pid_t parent = getpid();
	pid_t child;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(forwarded_signals); i++)
		sigaddset(&signals, forwarded_signals[i]);
	sigprocmask(SIG_BLOCK, &signals, &old_mask);
	child = fork();
	if (!child) {
		signal(SIGCHLD, child_handler);
		sigprocmask(SIG_SETMASK, &old_mask, NULL);
		become_record(recording, parent, result);
	}
	if (child < 0)
		say("cannot start a process: %s; check ulimit -u", strerror(errno));
	else
		status = wait_and_forward_signals(child, &signals);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
	return status;
}

static bool has_entries(const char *path)
{
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, NULL, NULL);

	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
	return count > 2;
}

static void fall_back(struct report_recording *recording)
{
	say("going on from outside the process, where its spans and libc calls cannot be seen");
	pairs_remove(&recording->options, "event");
	pairs_remove(&recording->options, "call");
	pairs_remove(&recording->options, "function");
	pairs_adopt(&recording->options, "event", outside_patterns_of(recording->default_patterns));
	recording->has_fallen_back = true;
}

static int record_or_fall_back(struct report_recording *recording)
{
	/* A child sets it, and any exit status may be the program's. */
	struct record_result *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
					    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = run_record(recording, must_have(shared == MAP_FAILED ? NULL : shared));

	if (shared->was_refused && recording->can_fall_back) {
		fall_back(recording);
		status = run_record(recording, shared);
	}
	recording->result = *shared;
	munmap(shared, sizeof(*shared));
	return status;
}

static void say_how_it_ended(const char *program, int status)
{
	if (status > EXIT_SIGNAL_BASE && sigabbrev_np(status - EXIT_SIGNAL_BASE))
		say("%s ended with status %d, as after SIG%s", program, status,
		    sigabbrev_np(status - EXIT_SIGNAL_BASE));
	else if (status)
		say("%s ended with status %d", program, status);
}

bool report_recording_run(struct report_recording *recording)
{
	const char *name = recording->program ? *recording->program : "the process";
	bool had_entries = has_entries(recording->directory);
	int status;

	pairs_add(&recording->options, "output", recording->directory);
	status = record_or_fall_back(recording);
	if (recording->result.is_unfinished) {
		say("the trace of %s is not finished, so there is no report", name);
		return false;
	}
	if (had_entries || !has_entries(recording->directory)) {
		/* With a status of 125 to 127, record has said why. */
		if (status < EXIT_OWN_FAILURE || status > EXIT_NOT_FOUND)
			say("nothing was recorded from %s, so there is nothing to report", name);
		return false;
	}
	recording->status = status;
	if (recording->program)
		say_how_it_ended(name, status);
	return recording->program || !status;
}

void report_recording_finish(struct report_recording *recording)
{
	if (recording->cleaner_pid > 0) {
		close(recording->cleaner_pipe);
		TEMP_FAILURE_RETRY(waitpid(recording->cleaner_pid, NULL, 0));
	}
	free(recording->directory);
	pairs_free(&recording->options);
}
