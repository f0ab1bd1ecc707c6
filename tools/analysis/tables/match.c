#include "tools/analysis/tables/match.h"

#include <math.h>
#include <sys/param.h>

#include "tools/analysis/tables/row-keys.h"

/* Beyond this many comparisons, the places of one key are just paired in their order. */
#define MAX_ALIGNMENT 1000000

enum side { NOW, BEFORE, SIDES };

/* The rows of one report that have the same key and the same lines. */
struct code_place {
	union cell *row;
	const char *lines;
	size_t lines_size;
	bool is_combined;
};

/* The places that have one key. */
struct group {
	struct code_place **places[SIDES];
	size_t counts[SIDES];
	const struct group *parent;
	const struct row_pair *first_pair;
};

struct matcher {
	struct report *report;
	const struct table *table;
	struct dictionary groups;
	struct dictionary places;
	struct row_pairs pairs;
};

static void combine(const struct table *table, union cell *into, const union cell *row)
{
	for (size_t i = 0; i < table->width; i++) {
		enum column_role role = table->columns[i].role;
		enum cell_type type = table->columns[i].type;
		uint64_t *number = &into[i].number;

		if (role == COLUMN_DETAIL && type == CELL_TEXT && into[i].text != row[i].text)
			into[i].text = NULL;
		if (!column_is_figure(&table->columns[i]))
			continue;
		if (role == COLUMN_AVERAGE || *number == UNKNOWN_FIGURE ||
		    row[i].number == UNKNOWN_FIGURE)
			*number = UNKNOWN_FIGURE;
		else if (role == COLUMN_PLAIN && cell_is_real(type))
			into[i] = real_cell(into[i].real + row[i].real);
		else if (role == COLUMN_PLAIN)
			*number += row[i].number;
		else if ((figure_value(type, row[i].number) > figure_value(type, *number)) ==
			 (role == COLUMN_MAXIMUM))
			*number = row[i].number;
	}
}

static void add_place(struct matcher *matcher, struct group *group, enum side side,
		      struct buffer *lines, union cell *row)
{
	size_t size = lines->size;
	struct code_place *place;

	buffer_add(lines, KEY_WORDS(KEY(group), side));
	place = dictionary_get(&matcher->places, lines->data, lines->size, sizeof(*place));
	if (place->row) {
		combine(matcher->table, place->row, row);
		place->is_combined = true;
		return;
	}
	*place = (struct code_place){ row, dictionary_key(place), .lines_size = size };
	group->places[side] = arena_extend(&matcher->groups.arena, group->places[side],
					   group->counts[side], sizeof(void *));
	group->places[side][group->counts[side]++] = place;
}

/* A report may choose its columns by what the trace has. */
static union cell *copy_row(struct matcher *matcher, const struct table *from, size_t index)
{
	const struct table *table = matcher->table;
	union cell *row = arena_alloc(&matcher->report->arena, table->width * sizeof(*row));

	for (size_t i = 0; i < table->width; i++) {
		int column = i < from->width && from->columns[i].key == table->columns[i].key ?
				     (int)i :
				     table_find_column(from, table->columns[i].key);

		if (column >= 0)
			row[i] = from->rows[index][column];
		else if (column_is_figure(&table->columns[i]))
			row[i].number = UNKNOWN_FIGURE;
	}
	return row;
}

static void add_rows(struct matcher *matcher, const struct table *from, struct row_keys *keys,
		     enum side side)
{
	const struct group **path = xcalloc(from->count + 1, sizeof(void *));
	int depth = table_find_column(matcher->table, "depth");

	for (size_t i = 0; i < from->count; i++) {
		union cell *row = copy_row(matcher, from, i);
		size_t level = depth < 0 ? 0 : MIN(row[depth].number, i);
		struct group *group;

		row_keys_make(keys, matcher->table, row, &matcher->report->arena);
		buffer_add(&keys->key, &path[level], sizeof(void *));
		group = dictionary_get(&matcher->groups, keys->key.data, keys->key.size,
				       sizeof(*group));
		group->parent = path[level];
		path[level + 1] = group;
		add_place(matcher, group, side, &keys->lines, row);
	}
	free(path);
}

static void add_pair(struct matcher *matcher, struct group *group, const struct code_place *now,
		     const struct code_place *before)
{
	struct row_pair *pair = &matcher->pairs.items[matcher->pairs.count++];

	*pair = (struct row_pair){ now ? now->row : NULL, before ? before->row : NULL,
				   group->parent ? group->parent->first_pair : NULL,
				   (now && now->is_combined) || (before && before->is_combined) };
	group->first_pair = group->first_pair ?: pair;
}

static int compare_lines(const void *left, const void *right)
{
	const struct code_place *one = *(struct code_place *const *)left;
	const struct code_place *other = *(struct code_place *const *)right;

	return memcmp(one->lines, other->lines, MIN(one->lines_size, other->lines_size));
}

/* About 1 if their figures are equal, and never 0. Having the same lines settles a tie. */
static double likeness(const struct table *table, struct code_place *one, struct code_place *other)
{
	double product = 1;

	for (size_t i = 0; i < table->width; i++) {
		double first = fabs(figure_value(table->columns[i].type, one->row[i].number));
		double second = fabs(figure_value(table->columns[i].type, other->row[i].number));

		if (column_is_figure(&table->columns[i]))
			product *= (MIN(first, second) + 1) / (MAX(first, second) + 1);
	}
	return product + (compare_lines(&one, &other) ? 1e-6 : 2e-6);
}

/*
 * An edit moves the lines of a function, but seldom changes their order. So this pairs the places
 * in order, as diff does, and leaves out those that are least like any of the other run.
 */
static void pair_places(struct matcher *matcher, struct group *group)
{
	struct code_place **now = group->places[NOW], **before = group->places[BEFORE];
	size_t rows = group->counts[NOW], columns = group->counts[BEFORE];
	bool aligns = rows * columns > 1 && rows * columns <= MAX_ALIGNMENT;
	/* The greatest sum of likenesses from each two places on. */
	double(*best)[columns + 1] = aligns ? xcalloc(rows + 1, sizeof(*best)) : NULL;

	for (int side = 0; rows && columns && side < SIDES; side++)
		qsort(group->places[side], group->counts[side], sizeof(void *), compare_lines);
	for (size_t i = rows; best && i--;) {
		for (size_t j = columns; j--;) {
			double paired =
				best[i + 1][j + 1] + likeness(matcher->table, now[i], before[j]);

			best[i][j] = MAX(paired, MAX(best[i + 1][j], best[i][j + 1]));
		}
	}
	for (size_t i = 0, j = 0; i < rows || j < columns;) {
		if (j == columns || (best && i < rows && best[i][j] == best[i + 1][j]))
			add_pair(matcher, group, now[i++], NULL);
		else if (i == rows || (best && best[i][j] == best[i][j + 1]))
			add_pair(matcher, group, NULL, before[j++]);
		else
			add_pair(matcher, group, now[i++], before[j++]);
	}
	free(best);
}

/* A key that one report cannot tell, such as the kind of a leak, becomes a detail. */
static const struct table *with_common_keys(struct report *report, const struct table *table,
					    const struct table *earlier)
{
	struct table *copy = arena_copy(&report->arena, table, sizeof(*table));
	struct column *columns =
		arena_copy(&report->arena, table->columns, table->width * sizeof(*columns));

	for (size_t i = 0; earlier && i < table->width; i++) {
		int other = table_find_column(earlier, columns[i].key);

		if (other >= 0 &&
		    column_is_key(&columns[i]) != column_is_key(&earlier->columns[other]))
			columns[i].role = COLUMN_DETAIL;
	}
	copy->columns = columns;
	return copy;
}

struct row_pairs table_match(struct report *report, const struct table *table,
			     const struct report *earlier, enum match_kind kind)
{
	const struct table *tables[SIDES] = { table, report_find_table(earlier, table->key) };
	struct row_keys keys[SIDES] = {
		{ kind == MATCH_ONE_RUN, report->analysis, .other = &keys[BEFORE] },
		{ kind == MATCH_ONE_RUN, earlier->analysis, .other = &keys[NOW] }
	};
	struct matcher matcher = { report,
				   .table = with_common_keys(report, table, tables[BEFORE]) };

	for (int side = 0; side < SIDES; side++)
		row_keys_start(&keys[side], tables[side]);
	for (int side = 0; side < SIDES && tables[side]; side++)
		add_rows(&matcher, tables[side], &keys[side], side);
	matcher.pairs.items =
		arena_alloc(&report->arena, matcher.places.count * sizeof(struct row_pair));
	FOR_EACH_VALUE(struct group, group, &matcher.groups)
		pair_places(&matcher, group);
	for (int side = 0; side < SIDES; side++)
		row_keys_free(&keys[side]);
	dictionary_free(&matcher.groups);
	dictionary_free(&matcher.places);
	return matcher.pairs;
}

union cell row_figure(const union cell *row, const struct table *table, size_t column)
{
	enum column_role role = table->columns[column].role;

	if (row)
		return row[column];
	return (union cell){ role == COLUMN_MINIMUM || role == COLUMN_AVERAGE ? UNKNOWN_FIGURE :
										0 };
}

union cell row_pair_change(const struct row_pair *pair, const struct table *table, size_t column)
{
	return figure_change(table->columns[column].type,
			     row_figure(pair->now, table, column).number,
			     row_figure(pair->before, table, column).number);
}
