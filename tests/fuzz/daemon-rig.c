#include "tests/fuzz/daemon-rig.h"

#include <errno.h>
#include <unistd.h>

#include "tests/fuzz/scratch.h"
#include "tools/sessiond/control/requests.h"

/* The linker's --wrap sends shell_command_start() here. */
int refuse_command(void) __asm__("__wrap_shell_command_start");

int refuse_command(void)
{
	return EPERM;
}

void rig_open(struct rig *rig)
{
	rig->rundir = scratch_make();
	rig->output = scratch_make();
	fault_guard_install();
	if (daemon_open(&rig->daemon, rig->rundir, false))
		abort();
}

void rig_ask(struct rig *rig, struct pairs request)
{
	struct exchange exchange = { &rig->daemon, .client = -1 };

	FOR_EACH_PAIR(pair, &request) {
		bool is_path = pair_is(pair, "output") || pair_is(pair, "recover-to") ||
			       pair_is(pair, "key-file");

		/* A request that names a process acts on it, so it must not be just any. */
		if (pair_is(pair, "pid"))
			pairs_add_number(&exchange.request, "pid", getpid());
		else
			pairs_add(&exchange.request, pair->name,
				  is_path ? rig->output : pair->value);
	}
	collector_run(rig->daemon.collector, request_answer, &exchange);
	pairs_free(&exchange.request);
	pairs_free(&exchange.reply);
	pairs_free(&request);
}

void rig_close(struct rig *rig)
{
	while (!rig->daemon.is_ending) {
		struct pairs request = { 0 };

		pairs_add(&request, "do", "shutdown");
		pairs_add(&request, "recover-to", "");
		rig_ask(rig, request);
	}
	daemon_close(&rig->daemon);
	scratch_remove(rig->rundir);
	scratch_remove(rig->output);
}
