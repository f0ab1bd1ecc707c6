#include "tools/filter/filter.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "tools/common/constants.h"
#include "tools/common/units.h"

#define SPACES " \t\r\n"

/* What is known of a value before any event is seen. */
enum value_type { TYPE_UNKNOWN, TYPE_INTEGER, TYPE_REAL, TYPE_TEXT, TYPE_GLOB };

struct parser {
	struct filter *filter;
	const char *start;
	const char *at;
	int depth;
	char *error;
};

/* Loosest first. Unlike C's, `&` binds more tightly than a comparison, as people expect. */
enum level { LEVEL_OR, LEVEL_AND, LEVEL_COMPARISON, LEVEL_BIT_AND, LEVEL_OPERAND };

/* Each comes before any that it starts with. */
static const struct binary_op {
	const char *text;
	enum lttctf_filter_op op;
	enum level level;
} binary_ops[] = {
	{ "||", LTTCTF_OP_OR, LEVEL_OR },
	{ "&&", LTTCTF_OP_AND, LEVEL_AND },
	{ "==", LTTCTF_OP_EQUAL, LEVEL_COMPARISON },
	{ "!=", LTTCTF_OP_UNEQUAL, LEVEL_COMPARISON },
	{ "<=", LTTCTF_OP_AT_MOST, LEVEL_COMPARISON },
	{ ">=", LTTCTF_OP_AT_LEAST, LEVEL_COMPARISON },
	{ "<", LTTCTF_OP_LESS, LEVEL_COMPARISON },
	{ ">", LTTCTF_OP_GREATER, LEVEL_COMPARISON },
	{ "&", LTTCTF_OP_BIT_AND, LEVEL_BIT_AND },
};

/* Only the first error counts. After it the text seems to end, which unwinds the parse. */
static enum value_type fail(struct parser *parser, const char *problem)
{
	if (!parser->error && *parser->at)
		parser->error = xformat("the filter is wrong at column %td, before `%.20s`: %s",
					parser->at - parser->start + 1, parser->at, problem);
	else if (!parser->error)
		parser->error = xformat("the filter is wrong at its end: %s", problem);
	parser->at += strlen(parser->at);
	return TYPE_UNKNOWN;
}

static void add(struct filter *filter, struct filter_node node)
{
	filter->nodes = xgrow(filter->nodes, &filter->capacity, filter->count + 1, sizeof(node));
	filter->nodes[filter->count++] = node;
}

static struct filter_node *last_node(const struct parser *parser)
{
	return &parser->filter->nodes[parser->filter->count - 1];
}

static char peek(struct parser *parser)
{
	parser->at += strspn(parser->at, SPACES);
	return *parser->at;
}

static bool accept(struct parser *parser, char letter)
{
	return peek(parser) == letter && parser->at++;
}

static size_t name_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

static uint64_t parse_magnitude(struct parser *parser)
{
	bool is_binary =
		strncasecmp(parser->at, "0b", 2) == 0 && isdigit((unsigned char)parser->at[2]);
	uint64_t magnitude;
	char *end;

	errno = 0;
	magnitude = strtoull(parser->at + 2 * is_binary, &end, is_binary ? 2 : 0);
	if (!isdigit((unsigned char)*parser->at) || name_length(end))
		fail(parser, "expected a number such as 42, 0x2a, 052 or 0b101010");
	else if (errno)
		fail(parser, "the number does not fit in 64 bits");
	else
		parser->at = end;
	return magnitude;
}

/* A time such as 1.5ms counts nanoseconds, and a size such as 10MiB counts bytes. */
static bool parse_quantity(struct parser *parser)
{
	struct filter_node node = { LTTCTF_OP_INTEGER, .is_negative = *parser->at == '-' };
	const char *start = parser->at + node.is_negative;
	size_t digits = strspn(start, "0123456789.");
	size_t length = digits + name_length(start + digits);
	char *word = must_have(strndup(start, length));

	if (length > digits && parse_duration(word, &node.magnitude))
		node.unit = FILTER_NANOSECONDS;
	else if (length > digits && tolower((unsigned char)word[length - 1]) == 'b' &&
		 parse_size(word, &node.magnitude))
		node.unit = FILTER_BYTES;
	free(word);
	if (node.unit) {
		add(parser->filter, node);
		parser->at = start + length;
	}
	return node.unit;
}

static enum value_type parse_number(struct parser *parser)
{
	bool is_negative = accept(parser, '-');
	char after_digits = peek(parser) ? parser->at[strspn(parser->at, "0123456789")] : '\0';
	double real;
	char *end;

	if (after_digits != '.' && tolower((unsigned char)after_digits) != 'e') {
		add(parser->filter, (struct filter_node){ LTTCTF_OP_INTEGER, is_negative,
							  .magnitude = parse_magnitude(parser) });
		return TYPE_INTEGER;
	}
	real = strtod(parser->at, &end);
	if (end == parser->at || name_length(end))
		return fail(parser, "expected a number such as 1.5 or 2e-3");
	parser->at = end;
	add(parser->filter,
	    (struct filter_node){ LTTCTF_OP_REAL, .real = is_negative ? -real : real });
	return TYPE_REAL;
}

/* Backslashes stay for the glob to see, but for those that make control characters. */
static enum value_type parse_glob(struct parser *parser)
{
	static const char letters[] = "nrt";
	char *glob = xstrdup(parser->at);
	const char *at = parser->at + 1;
	char *out = glob;

	add(parser->filter, (struct filter_node){ LTTCTF_OP_GLOB, .text = glob });
	for (; *at && *at != *parser->at; at++) {
		const char *control = *at == '\\' && at[1] ? strchr(letters, at[1]) : NULL;

		if (*at == '\\' && at[1])
			*out++ = *at++;
		*out++ = control ? "\n\r\t"[control - letters] : *at;
	}
	*out = '\0';
	if (!*at)
		return fail(parser, "the string has no closing quote");
	parser->at = at + 1;
	return TYPE_GLOB;
}

static enum value_type parse_context(struct parser *parser)
{
	static const char *const names[] = { "$pid", "$tid", "$procname", "$duration" };
	size_t length = 1 + name_length(parser->at + 1);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strlen(names[i]) == length && strncasecmp(parser->at, names[i], length) == 0) {
			parser->at += length;
			add(parser->filter, (struct filter_node){ .op = LTTCTF_OP_PID + i });
			return LTTCTF_OP_PID + i == LTTCTF_OP_PROCNAME ? TYPE_TEXT : TYPE_INTEGER;
		}
	}
	return fail(parser, "expected $pid, $tid, $procname or $duration");
}

static void parse_name(struct parser *parser, enum lttctf_filter_op op)
{
	size_t length = peek(parser) ? name_length(parser->at) : 0;

	add(parser->filter,
	    (struct filter_node){ op, .text = must_have(strndup(parser->at, length)) });
	parser->at += length;
	if (!length)
		fail(parser, "expected a field, a number, a string or `(`");
}

static void replace_by_constant(struct filter_node *node)
{
	int64_t value;

	if (constants_find(node->text, &value))
		*node = (struct filter_node){ LTTCTF_OP_INTEGER, value < 0, llabs(value),
					      .source = node->text };
}

static enum value_type parse_field(struct parser *parser)
{
	for (parse_name(parser, LTTCTF_OP_FIELD);;) {
		if (accept(parser, '.')) {
			parse_name(parser, LTTCTF_OP_MEMBER);
		} else if (accept(parser, '[')) {
			peek(parser);
			add(parser->filter,
			    (struct filter_node){ LTTCTF_OP_ELEMENT,
						  .magnitude = parse_magnitude(parser) });
			if (!accept(parser, ']'))
				fail(parser, "expected `]`");
		} else {
			if (last_node(parser)->op == LTTCTF_OP_FIELD)
				replace_by_constant(last_node(parser));
			return TYPE_UNKNOWN;
		}
	}
}

static enum value_type parse_level(struct parser *parser, enum level level);

static void need_condition(struct parser *parser, enum value_type type)
{
	if (type == TYPE_GLOB)
		fail(parser, "a string must be compared with something, by == or !=");
}

static enum value_type parse_operand(struct parser *parser)
{
	char first = peek(parser);
	enum value_type type = TYPE_INTEGER;

	if (first == '"' || first == '\'')
		return parse_glob(parser);
	if (first == '$')
		return parse_context(parser);
	if (first == '-' || first == '.' || isdigit((unsigned char)first))
		return parse_quantity(parser) ? TYPE_INTEGER : parse_number(parser);
	if (first != '(' && first != '!')
		return parse_field(parser);
	if (++parser->depth > FILTER_MAX_NESTING)
		return fail(parser, "it nests deeper than the limit of 32");
	parser->at++;
	if (first == '!') {
		need_condition(parser, parse_operand(parser));
		add(parser->filter, (struct filter_node){ .op = LTTCTF_OP_NOT });
	} else {
		type = parse_level(parser, LEVEL_OR);
		if (!accept(parser, ')'))
			fail(parser, "expected an operator or `)`");
	}
	parser->depth--;
	return type;
}

/* Flags are joined as print shows them, and become one number. */
static enum value_type parse_flags(struct parser *parser)
{
	enum value_type type = parse_operand(parser);

	while (peek(parser) == '|' && parser->at[1] != '|') {
		struct filter_node *flag;

		parser->at++;
		parse_operand(parser);
		flag = parser->error ? NULL : last_node(parser);
		if (!flag || flag->op != LTTCTF_OP_INTEGER || flag[-1].op != LTTCTF_OP_INTEGER ||
		    flag->is_negative || flag[-1].is_negative)
			return fail(parser,
				    "| joins only flags, as in O_WRONLY|O_CREAT; write || for or");
		free(flag->source);
		free(flag[-1].source);
		flag[-1].source = NULL;
		flag[-1].magnitude |= flag->magnitude;
		parser->filter->count--;
	}
	return type;
}

static void check_operands(struct parser *parser, const struct binary_op *binary_op,
			   enum value_type left, enum value_type right)
{
	enum value_type max = left > right ? left : right;
	enum value_type min = left > right ? right : left;

	if (binary_op->level < LEVEL_COMPARISON)
		need_condition(parser, max);
	else if (binary_op->op == LTTCTF_OP_BIT_AND && max > TYPE_INTEGER)
		fail(parser, "& takes integers");
	else if (max >= TYPE_TEXT && binary_op->op != LTTCTF_OP_EQUAL &&
		 binary_op->op != LTTCTF_OP_UNEQUAL)
		fail(parser, "strings are compared only by == and !=");
	else if (min == TYPE_GLOB || (max >= TYPE_TEXT && min && min < TYPE_TEXT))
		fail(parser, "a string can be compared only with a field or $procname");
}

static const struct binary_op *next_binary_op(struct parser *parser)
{
	for (size_t i = 0; peek(parser) && i < ARRAY_SIZE(binary_ops); i++) {
		if (strncmp(parser->at, binary_ops[i].text, strlen(binary_ops[i].text)) == 0)
			return &binary_ops[i];
	}
	return NULL;
}

/* The name of an error may be in quotes, since `errno` is never text. */
static void unquote_error(const struct filter_node *field, struct filter_node *name)
{
	if (field->op == LTTCTF_OP_FIELD && strcmp(field->text, "errno") == 0 &&
	    name->op == LTTCTF_OP_GLOB)
		replace_by_constant(name);
}

static void add_binary_op(struct parser *parser, enum lttctf_filter_op op, const char *start)
{
	struct filter_node node = { .op = op };

	if (parser->error)
		return;
	unquote_error(last_node(parser) - 1, last_node(parser));
	unquote_error(last_node(parser), last_node(parser) - 1);
	if (op >= LTTCTF_OP_BIT_AND) {
		const char *end = parser->at;

		while (isspace((unsigned char)end[-1]))
			end--;
		node.source = must_have(strndup(start, end - start));
	}
	add(parser->filter, node);
}

static enum value_type parse_level(struct parser *parser, enum level level)
{
	const char *start = parser->at + strspn(parser->at, SPACES);
	enum value_type type =
		level == LEVEL_OPERAND ? parse_flags(parser) : parse_level(parser, level + 1);
	const struct binary_op *binary_op;

	for (int count = 0; (binary_op = next_binary_op(parser)) && binary_op->level == level;
	     count++) {
		if (count && level == LEVEL_COMPARISON)
			return fail(parser, "comparisons do not chain; join them with &&");
		parser->at += strlen(binary_op->text);
		check_operands(parser, binary_op, type, parse_level(parser, level + 1));
		add_binary_op(parser, binary_op->op, start);
		type = TYPE_INTEGER;
	}
	return type;
}

static void truncate_nodes(struct filter *filter, size_t count)
{
	while (filter->count > count) {
		free(filter->nodes[--filter->count].text);
		free(filter->nodes[filter->count].source);
	}
}

char *filter_add(struct filter *filter, const char *expression)
{
	struct parser parser = { .filter = filter, .start = expression, .at = expression };
	size_t before = filter->count;

	if (strlen(expression) > FILTER_MAX_LENGTH)
		return xformat("the filter is longer than the limit of %d bytes",
			       FILTER_MAX_LENGTH);
	need_condition(&parser, parse_level(&parser, LEVEL_OR));
	if (peek(&parser))
		fail(&parser, *parser.at == '=' ? "write == to compare" :
						  "expected one of == != < <= > >= & && ||");
	if (parser.error)
		truncate_nodes(filter, before);
	else if (before)
		add(filter, (struct filter_node){ .op = LTTCTF_OP_AND });
	return parser.error;
}

bool filter_has_op(const struct filter *filter, enum lttctf_filter_op op)
{
	for (size_t i = 0; i < filter->count; i++) {
		if (filter->nodes[i].op == op)
			return true;
	}
	return false;
}

void filter_free(struct filter *filter)
{
	truncate_nodes(filter, 0);
	free(filter->nodes);
	*filter = (struct filter){ 0 };
}
