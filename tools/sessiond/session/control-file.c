#include "tools/sessiond/session/control-file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "liblttctf/shared/rundir.h"
#include "liblttctf/shared/sys.h"
#include "tools/sessiond/session/rule-code.h"

struct lttctf_control *control_file_open(int rundir)
{
	int fd = lttctf_rundir_open_control(rundir);
	struct lttctf_control *control = MAP_FAILED;
	int error;

	if (fd < 0) {
		errno = -fd;
		return NULL;
	}
	/* Allocate the banks now, so that neither side can get SIGBUS on a full tmpfs. */
	error = posix_fallocate(fd, offsetof(struct lttctf_control, banks), sizeof(control->banks));
	if (!error) {
		control = mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		error = errno;
	}
	close(fd);
	if (control != MAP_FAILED) {
		if (control->header.magic == LTTCTF_CONTROL_MAGIC &&
		    control->header.version == LTTCTF_LAYOUT_VERSION)
			return control;
		control_file_close(control);
		error = EPROTO;
	}
	errno = error;
	return NULL;
}

void control_file_close(struct lttctf_control *control)
{
	munmap(control, sizeof(*control));
}

static struct buffer compile_rules(const struct session_table *table, bool if_running)
{
	struct buffer code = { 0 };

	buffer_reserve(&code, 0);
	FOR_EACH_SESSION(session, table) {
		const struct session *watched = session->watched ?: session;

		if (!if_running || (session->state->phase == PHASE_RUNNING &&
				    watched->state->phase == PHASE_RUNNING && !session->should_end))
			rule_code_add(&code, &watched->options, session->index,
				      watched == session ? NULL : &session->options);
	}
	return code;
}

bool control_file_has_room(const struct session_table *table)
{
	struct buffer code = compile_rules(table, false);

	free(code.data);
	return code.size <= LTTCTF_RULE_BYTES;
}

void control_file_publish(struct lttctf_control *control, const struct session_table *table)
{
	uint64_t generation = control->header.generation + LTTCTF_GENERATION_STEP;
	struct lttctf_bank *bank = &control->banks[lttctf_bank_index(generation)];
	struct buffer code = compile_rules(table, true);

	/*
	 * A reader still in this bank must see that the generation has moved on since. Pairs with
	 * the fence in is_still_current() in rules.c.
	 */
	atomic_thread_fence(memory_order_release);
	memset(bank, 0, offsetof(struct lttctf_bank, rules));
	FOR_EACH_SESSION(session, table) {
		if (!session->is_closed)
			bank->sessions[session->index] = session->settings;
	}
	bank->rule_bytes = code.size <= LTTCTF_RULE_BYTES ? code.size : 0;
	memcpy(bank->rules, code.data, bank->rule_bytes);
	free(code.data);
	/* Pairs with the acquire in begin_reading() in rules.c. */
	atomic_store(&control->header.generation, generation);
}

void doorbell_wait(struct lttctf_doorbell *doorbell, uint32_t seen, uint64_t timeout_ns)
{
	struct timespec timeout = { (time_t)(timeout_ns / LTTCTF_NS_PER_SECOND),
				    (long)(timeout_ns % LTTCTF_NS_PER_SECOND) };

	/* Pairs with lttctf_doorbell_ring(); the kernel then compares `wakeups` with `seen`. */
	atomic_store(&doorbell->listening, 1);
	lttctf_sys(SYS_futex, &doorbell->wakeups, FUTEX_WAIT, seen, &timeout);
	atomic_store_explicit(&doorbell->listening, 0, memory_order_relaxed);
}
