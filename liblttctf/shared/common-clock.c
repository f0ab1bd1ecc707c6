#include "liblttctf/shared/common-clock.h"

#include <fcntl.h>
#include <string.h>

#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/sys.h"

#define OFFSET_LABEL "monotonic"
/* A library that fakes the time may never give one value twice. */
#define MAX_TRIES 3

/* The coarse clocks move together at each tick, so their difference is exact between two ticks. */
static int64_t time_of_day_at_zero(void)
{
	uint64_t monotonic_ns;
	uint64_t wall_ns;
	int tries = 0;

	do {
		monotonic_ns = lttctf_clock_ns(CLOCK_MONOTONIC_COARSE);
		wall_ns = lttctf_clock_ns(CLOCK_REALTIME_COARSE);
	} while (monotonic_ns != lttctf_clock_ns(CLOCK_MONOTONIC_COARSE) && ++tries < MAX_TRIES);
	return (int64_t)(wall_ns - monotonic_ns);
}

/* The kernel shows only the offsets of our children's namespace, which unshare() sets apart. */
static bool children_share_namespace(void)
{
	char own[32] = "";
	char theirs[sizeof(own)] = "";

	return lttctf_sys(SYS_readlinkat, AT_FDCWD, "/proc/self/ns/time", own, sizeof(own)) > 0 &&
	       lttctf_sys(SYS_readlinkat, AT_FDCWD, "/proc/self/ns/time_for_children", theirs,
			  sizeof(theirs)) > 0 &&
	       memcmp(own, theirs, sizeof(own)) == 0;
}

/* strtoll() needs the locale, which may not be set up yet. */
static int64_t parse_number(const char **text)
{
	const char *at = *text + strspn(*text, " ");
	bool is_negative = *at == '-';
	int64_t value = 0;

	for (at += is_negative; *at >= '0' && *at <= '9'; at++)
		value = value * 10 + (*at - '0');
	*text = at;
	return is_negative ? -value : value;
}

static bool read_namespace_offset(int64_t *offset_ns)
{
	char text[64] = "";
	const char *at = text + strlen(OFFSET_LABEL);
	long fd = children_share_namespace() ?
			  lttctf_sys(SYS_openat, AT_FDCWD, "/proc/self/timens_offsets",
				     O_RDONLY | O_CLOEXEC) :
			  -1;

	if (fd < 0)
		return false;
	lttctf_sys(SYS_pread64, fd, text, sizeof(text) - 1, 0);
	lttctf_sys(SYS_close, fd);
	*offset_ns = parse_number(&at) * (int64_t)LTTCTF_NS_PER_SECOND;
	*offset_ns += parse_number(&at);
	return strncmp(text, OFFSET_LABEL, strlen(OFFSET_LABEL)) == 0;
}

struct lttctf_clock_origin lttctf_own_clock_origin(void)
{
	struct lttctf_clock_origin origin = { .time_of_day_ns = time_of_day_at_zero() };

	origin.has_offset = read_namespace_offset(&origin.offset_ns);
	return origin;
}

bool lttctf_use_common_clock(const struct lttctf_clock_origin *common)
{
	int64_t offset_ns = common->offset_ns;

	/* The clocks usually agree, which needs no system call. Setting the time parts them too. */
	if (time_of_day_at_zero() != common->time_of_day_ns &&
	    !(common->has_offset && read_namespace_offset(&offset_ns)))
		return false;
	lttctf_clock_shift_ns = (int64_t)((uint64_t)common->offset_ns - (uint64_t)offset_ns);
	return true;
}
