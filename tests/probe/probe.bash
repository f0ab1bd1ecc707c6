# Shared by the tests of the events that come from outside a program.
# shellcheck disable=SC2034 # The tests use this name.

load ../report/report

INPUTS=$SOURCE/tests/probe/programs

# Root may always open perf events. Debian's kernels refuse other users at a level above 2.
need_perf_events() {
	[[ -e /proc/sys/kernel/perf_event_paranoid ]] || skip "cannot use perf events"
	((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "cannot use perf events"
}
