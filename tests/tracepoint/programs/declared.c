/* Declares events at run time. Prints the line of each call that does not return what it should. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <lttctf/lttctf.h>

#define EXPECT(result, call) (void)((call) == (result) || printf("line %d\n", __LINE__))
#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define DECLARE(...)                                               \
	declare((const struct lttctf_field_spec[]){ __VA_ARGS__ }, \
		COUNT(((const struct lttctf_field_spec[]){ __VA_ARGS__ })))
#define FIELD(field_name, ...)                          \
	{                                               \
		.name = field_name, .type = __VA_ARGS__ \
	}

static struct lttctf_tracepoint *event;

static int declare(const struct lttctf_field_spec *fields, size_t count)
{
	lttctf_undeclare(event);
	return lttctf_declare(&event, "t:declared", LTTCTF_LEVEL_INFO, fields, count);
}

static void bad_declarations(void)
{
	static const struct lttctf_field_spec many[33];
	static char long_name[70000];
	const struct lttctf_label backwards = { "label", 2, 1 };
	const struct lttctf_label too_high = { "label", 0, 256 };
	const char *names[] = { NULL, "", "t", "t:", ":t", "t:a:b", "t:*", "t:a b", "t:a,b" };

	for (size_t i = 0; i < COUNT(names); i++)
		EXPECT(-EINVAL, lttctf_declare(&event, names[i], LTTCTF_LEVEL_INFO, NULL, 0));
	EXPECT(-EINVAL, lttctf_declare(&event, "t:level", 8, NULL, 0));
	EXPECT(-EINVAL, DECLARE(FIELD("", LTTCTF_TYPE_BOOL)));
	EXPECT(-EINVAL, DECLARE(FIELD("a b", LTTCTF_TYPE_BOOL)));
	EXPECT(-EINVAL, DECLARE(FIELD("a", 0)));
	EXPECT(-EINVAL, DECLARE(FIELD("a", 256 + LTTCTF_TYPE_BOOL)));
	EXPECT(-EINVAL, DECLARE(FIELD("a", LTTCTF_TYPE_BOOL, .count = 1)));
	EXPECT(-EINVAL, DECLARE(FIELD("a", LTTCTF_TYPE_BITS, LTTCTF_TYPE_UINT8, 65)));
	EXPECT(-EINVAL, DECLARE(FIELD("a", LTTCTF_TYPE_ENUM, LTTCTF_TYPE_UINT8, 1)));
	EXPECT(-EINVAL, DECLARE(FIELD("a", LTTCTF_TYPE_ENUM, LTTCTF_TYPE_UINT8, 1, &backwards)));
	EXPECT(-EINVAL, DECLARE(FIELD("a", LTTCTF_TYPE_ENUM, LTTCTF_TYPE_UINT8, 1, &too_high)));
	EXPECT(-EINVAL,
	       DECLARE(FIELD("a", LTTCTF_TYPE_STRUCT, 0, 2), FIELD("b", LTTCTF_TYPE_BOOL)));
	EXPECT(-EEXIST, DECLARE(FIELD("a", LTTCTF_TYPE_BOOL), FIELD("a", LTTCTF_TYPE_BOOL)));
	EXPECT(-E2BIG, declare(many, COUNT(many)));
	memset(long_name, 'x', sizeof(long_name) - 1);
	EXPECT(-E2BIG, DECLARE(FIELD(long_name, LTTCTF_TYPE_BOOL)));
}

static void points(void)
{
	struct lttctf_field_value values[] = { { .as.integer = -128 }, { .as.pointer = "text" } };
	struct lttctf_span span;

	EXPECT(0, DECLARE(FIELD("small", LTTCTF_TYPE_INT8), FIELD("text", LTTCTF_TYPE_STRING)));
	EXPECT(1, lttctf_enabled(event));
	EXPECT(0, lttctf_record(event, values, 2));
	EXPECT(-EINVAL, lttctf_record(event, values, 1));
	EXPECT(-EINVAL, lttctf_record_begin(event, &span, values, 2));
	lttctf_record_end(&span);
	values[0].as.integer = 128;
	EXPECT(-ERANGE, lttctf_record(event, values, 2));
	lttctf_undeclare(event);

	EXPECT(0, lttctf_declare(&event, "off:declared", LTTCTF_LEVEL_INFO, NULL, 0));
	EXPECT(0, lttctf_enabled(event));
	EXPECT(0, lttctf_record(event, NULL, 0));
	lttctf_undeclare(event);
}

static void spans(void)
{
	const struct lttctf_field_spec field = FIELD("ratio", LTTCTF_TYPE_FLOAT);
	const struct lttctf_field_value value = { .as.single = 0.5F };
	struct lttctf_span span;

	EXPECT(0, lttctf_declare_span(&event, "t:job", LTTCTF_LEVEL_DEBUG, &field, 1));
	EXPECT(-EINVAL, lttctf_record(event, &value, 1));
	EXPECT(0, lttctf_record_begin(event, &span, &value, 1));
	lttctf_record_end(&span);
	lttctf_record_end(&span);
	lttctf_undeclare(event);
}

int main(void)
{
	bad_declarations();
	points();
	spans();
	return 0;
}
