#include "tools/probe/perf-set.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/map.h"
#include "tools/remote/registers.h"

/* Buffer files, /proc and the unwinder need these. */
#define SPARE_FDS 32

/* PERF_FORMAT_LOST, which older headers lack. */
#define FORMAT_LOST (1U << 4)

static struct perf_set *sets;
static struct map by_id;

/* What the kernel has turned out to refuse. */
static struct {
	bool kernel_samples;
	bool count_of_lost;
	bool threads_only;
} refused;

struct perf_event_attr perf_inherited_attributes(bool follows_children)
{
	struct perf_event_attr attributes = perf_base_attributes();

	attributes.inherit = 1;
	attributes.inherit_thread = !follows_children && !refused.threads_only;
	attributes.read_format = refused.count_of_lost ? 0 : FORMAT_LOST;
	return attributes;
}

static struct perf_event_attr attributes_for(struct perf_config config)
{
	struct perf_event_attr attributes = perf_inherited_attributes(config.follows_children);

	attributes.task = 1;
	attributes.comm = attributes.comm_exec = 1;
	attributes.mmap = attributes.mmap2 = 1;
	attributes.context_switch = config.has_switches;
	if (!config.period_ns)
		return attributes;
	attributes.config = PERF_COUNT_SW_TASK_CLOCK;
	attributes.sample_period = config.period_ns;
	attributes.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attributes.sample_regs_user = REMOTE_PERF_REGISTERS;
	attributes.sample_stack_user = perf_rings.stack_bytes;
	attributes.exclude_kernel = refused.kernel_samples;
	return attributes;
}

/* It is asked of the probe itself, since a target may be refused for reasons of its own. */
bool perf_is_accepted(struct perf_event_attr attributes)
{
	int fd;

	attributes.disabled = 1;
	fd = perf_open(&attributes, 0, perf_rings.items[0].cpu);
	if (fd >= 0)
		close(fd);
	return fd != -EINVAL && fd != -EACCES && fd != -EPERM;
}

static void find_what_is_refused(void)
{
	struct perf_event_attr kernel = perf_base_attributes();
	struct perf_event_attr lost = kernel;
	struct perf_event_attr threads = kernel;
	static bool is_known;

	if (is_known)
		return;
	is_known = true;
	kernel.exclude_kernel = 0;
	lost.read_format = FORMAT_LOST;
	threads.inherit = threads.inherit_thread = 1;
	refused.kernel_samples = !perf_is_accepted(kernel);
	refused.count_of_lost = !perf_is_accepted(lost);
	refused.threads_only = !perf_is_accepted(threads);
}

uint64_t perf_lost_by(int fd)
{
	uint64_t count_and_lost[2];

	return read(fd, count_and_lost, sizeof(count_and_lost)) == sizeof(count_and_lost) ?
		       count_and_lost[1] :
		       0;
}

static void close_set(struct perf_set *set, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		perf_rings.items[i].lost_by_closed_sets += perf_lost_by(set->events[i].fd);
		map_remove(&by_id, map_find(&by_id, set->events[i].id));
		close(set->events[i].fd);
	}
	free(set);
}

int perf_event_open_in(struct perf_event *event, const struct perf_event_attr *attributes,
		       int32_t tid, const struct perf_ring *ring)
{
	int fd = perf_open(attributes, tid, ring->cpu);
	int error = 0;

	if (fd < 0)
		return -fd;
	if (fd >= sysconf(_SC_OPEN_MAX) - SPARE_FDS)
		error = EMFILE;
	else if (ioctl(fd, PERF_EVENT_IOC_ID, &event->id) < 0 ||
		 ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0)
		error = errno;
	if (error)
		close(fd);
	event->fd = fd;
	return error;
}

struct perf_set *perf_set_open(int32_t tid, struct perf_config config)
{
	struct perf_event_attr attributes;
	struct perf_set *set = xcalloc(1, sizeof(*set) + perf_rings.count * sizeof(set->events[0]));

	find_what_is_refused();
	set->config = config;
	attributes = attributes_for(config);
	for (size_t i = 0; i < perf_rings.count; i++) {
		int error =
			perf_event_open_in(&set->events[i], &attributes, tid, &perf_rings.items[i]);

		if (error) {
			close_set(set, i);
			errno = error;
			return NULL;
		}
		*(void **)map_get(&by_id, set->events[i].id) = set;
	}
	set->next = sets;
	sets = set;
	return set;
}

bool perf_set_fits(const struct perf_set *set, struct perf_config config)
{
	return set && set->config.period_ns == config.period_ns &&
	       set->config.has_switches == config.has_switches &&
	       set->config.follows_children == config.follows_children;
}

struct perf_set *perf_set_of(uint64_t event_id)
{
	void **found = map_find(&by_id, event_id);

	return found ? *found : NULL;
}

void perf_sets_close_unused(void)
{
	for (struct perf_set **link = &sets; *link;) {
		struct perf_set *set = *link;

		if (set->is_used) {
			set->is_used = false;
			link = &set->next;
		} else {
			*link = set->next;
			close_set(set, perf_rings.count);
		}
	}
}

uint64_t perf_sets_count_lost(const struct perf_ring *ring)
{
	uint64_t count = ring->lost_by_closed_sets;

	for (const struct perf_set *set = sets; set; set = set->next)
		count += perf_lost_by(set->events[ring - perf_rings.items].fd);
	return count;
}
