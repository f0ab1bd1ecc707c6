#include "tools/common/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "tools/common/alloc.h"

#define MAX_NAME_LENGTH 128

static unsigned int minimum(unsigned int one, unsigned int other)
{
	return one < other ? one : other;
}

static bool equal_in_any_case(char one, char other)
{
	return tolower((unsigned char)one) == tolower((unsigned char)other);
}

/* Insertions, deletions, changes and swaps of neighbours. */
static unsigned int edit_distance(const char *typed, const char *real)
{
	unsigned int rows[3][MAX_NAME_LENGTH + 1] = { 0 };
	size_t length = strlen(real);
	size_t i = 0;

	for (size_t j = 0; j <= length; j++)
		rows[0][j] = j;
	for (; typed[i]; i++) {
		const unsigned int *before = rows[(i + 2) % 3];
		const unsigned int *above = rows[i % 3];
		unsigned int *row = rows[(i + 1) % 3];
		unsigned int cost = typed[i] != '*';

		row[0] = above[0] + cost;
		for (size_t j = 1; j <= length; j++) {
			row[j] = minimum(minimum(above[j], row[j - 1]) + cost,
					 above[j - 1] + !equal_in_any_case(typed[i], real[j - 1]));
			if (i && j > 1 && typed[i] == real[j - 2] && typed[i - 1] == real[j - 1])
				row[j] = minimum(row[j], before[j - 2] + 1);
		}
	}
	return rows[i % 3][length];
}

void nearest_consider(struct nearest *nearest, const char *typed, const char *real)
{
	const char *colon = strchr(real, ':');
	size_t length = strlen(typed);
	unsigned int distance;

	if (length > MAX_NAME_LENGTH || strlen(real) > MAX_NAME_LENGTH)
		return;
	distance = edit_distance(typed, real);
	/* People leave the provider out. */
	if (colon && !strchr(typed, ':'))
		distance = minimum(distance, edit_distance(typed, colon + 1) + 1);
	if (distance > 1 + length / 4 || (nearest->name && distance >= nearest->distance))
		return;
	free(nearest->name);
	*nearest = (struct nearest){ xstrdup(real), distance };
}

char *nearest_message(const struct nearest *nearest, char *problem, const char *advice)
{
	char *message;

	if (!nearest->name && !advice)
		return problem;
	message = nearest->name ? xformat("%s; did you mean \"%s\"?", problem, nearest->name) :
				  xformat("%s; %s", problem, advice);
	free(problem);
	return message;
}

void nearest_free(struct nearest *nearest)
{
	free(nearest->name);
	*nearest = (struct nearest){ 0 };
}
