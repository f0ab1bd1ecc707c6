/*
 * Reads what `lttctf print --json` or babeltrace prints, and fails unless each test:count event is
 * whole and follows its writer's previous one. Prints how many there were, how many were skipped
 * before and between them, and the highest serial number.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hash.h"

static uint64_t number_after(const char **at, const char *name)
{
	const char *found = strstr(*at, name);
	uint64_t number = 0;

	if (!found)
		errx(EXIT_FAILURE, "no %s in: %s", name, *at);
	while (*found && (*found < '0' || *found > '9'))
		found++;
	for (; *found >= '0' && *found <= '9'; found++)
		number = number * 10 + (*found - '0');
	*at = found;
	return number;
}

int main(void)
{
	static uint64_t expected[MOST_WRITERS];
	uint64_t events = 0, skipped = 0, highest = 0;
	static char buffer[1 << 16];
	char line[4096];

	setvbuf(stdin, buffer, _IOFBF, sizeof(buffer));
	while (fgets(line, sizeof(line), stdin)) {
		const char *at = strstr(line, "test:count");
		uint64_t writer, serial;

		if (!at)
			continue;
		writer = number_after(&at, "writer");
		serial = number_after(&at, "serial");
		if (writer >= MOST_WRITERS || number_after(&at, "hash") != hash_of(writer, serial))
			errx(EXIT_FAILURE, "wrong values: %s", line);
		if (serial < expected[writer])
			errx(EXIT_FAILURE, "repeated or out of order: %s", line);
		skipped += serial - expected[writer];
		expected[writer] = serial + 1;
		highest = serial > highest ? serial : highest;
		events++;
	}
	printf("%" PRIu64 " events, %" PRIu64 " skipped, up to %" PRIu64 "\n", events, skipped,
	       highest);
	return 0;
}
