#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "tests/call/describe.h"

static void reads(const char *text, const char *expected)
{
	char *description = describe(text);

	assert_string_equal(description, expected);
	free(description);
}

static void refuses(const char *text, const char *start)
{
	char *description = describe(text);

	description[strnlen(description, strlen(start))] = '\0';
	assert_string_equal(description, start);
	free(description);
}

static void only_const_characters_and_results_are_text(void **state)
{
	(void)state;
	reads("char *f(const char *a, char const *const b, char *c, char *const d)",
	      "text f(text a, text b, ptr c, ptr d);");
	reads("char **f(const char **a, const char b[], const unsigned char *c)",
	      "ptr f(ptr a, ptr b, ptr c);");
	reads("typedef char gchar; typedef const char *name; typedef gchar *buffer;"
	      "void f(const gchar *a, name b, const buffer c)",
	      "void f(text a, text b, ptr c);");
}

static void nested_declarators_are_read(void **state)
{
	(void)state;
	reads("void (*signal(int sig, void (*handler)(int)))(int);",
	      "ptr signal(s32 sig, ptr handler);");
	reads("int f(int (*)(const char *, ...), thing (*make)(void), int g(int), long m[2][3])",
	      "s32 f(ptr arg1, ptr make, ptr g, ptr m);");
	reads("int a(), *b(void)", "s32 a();ptr b();");
}

static void the_habits_of_headers_are_seen_through(void **state)
{
	(void)state;
	reads("SQLITE_API SQLITE_DEPRECATED int sqlite3_expired(sqlite3_stmt*);",
	      "s32 sqlite3_expired(ptr arg1);");
	reads("extern __off_t lseek (int __fd, __off_t __offset)\n  __THROW __nonnull ((1)) __wur;",
	      "s64 lseek(s32 __fd, s64 __offset);");
	reads("ZEXTERN int ZEXPORT gzputs OF((gzFile *file, const char *s));",
	      "s32 gzputs(ptr file, text s);");
	reads("ZEXTERN const char * ZEXPORT zlibVersion OF((void));", "text zlibVersion();");
	reads("PyAPI_FUNC(PyObject *) a(long); PyAPI_FUNC(const char *) b(void);"
	      "Py_DEPRECATED(3.3) PyAPI_FUNC(int) c(void);",
	      "ptr a(s64 arg1);text b();s32 c();");
	reads("LUA_API int (lua_gettop) (lua_State *L);", "s32 lua_gettop(ptr L);");
	reads("STACK_OF(X509) *chain(const SSL *s, int N, int flags UNUSED);",
	      "ptr chain(ptr s, s32 N, s32 flags);");
	reads("[[nodiscard]] API DEPRECATED(\"a ) b\") size_t MD5(void) noexcept;", "u64 MD5();");
	reads("#define A(x) \\\n (x\nextern \"C\" {\nstruct s { int a[2]; };\nint f(void);\n}",
	      "s32 f();");
}

static void a_line_needs_no_semicolon(void **state)
{
	(void)state;
	reads("\xef\xbb\xbfint a(int)\r\n\r\nAPI FILE *b(void)\rFILE *c(void)\n  API int\xc2\xa0"
	      "d(void)",
	      "s32 a(s32 arg1);ptr b();ptr c();s32 d();");
	refuses("thing a(int)\nint b(int)", "in:1:1: the type \"thing\" is unknown");
	refuses("a(int)\nint b(int)", "in:1:1: a result type, a name and parameters");
	refuses("int a(int) int b(int)", "in:1:12: expected \";\" before \"int\"");
}

static void what_cannot_be_passed_is_refused(void **state)
{
	(void)state;
	refuses("int f(int, ...)", "in:1:12: f is variadic");
	refuses("int f(struct point p)", "in:1:7: a struct or union cannot");
	refuses("typedef union { int a; } u;\nu f(void)", "in:2:1: a struct or union cannot");
	refuses("API handle f(void)", "in:1:5: the type \"handle\" is unknown");
	refuses("int f(const handle)", "in:1:13: the type \"handle\" is unknown");
	refuses("long double f(void)", "in:1:1: long double");
	refuses("int f(double complex z)", "in:1:7: long double, complex");
	refuses("int f(unsigned __int128 n)", "in:1:7: long double, complex, 128-bit");
	refuses("int f(unsigned __int64 n)", "in:1:16: the type \"__int64\" is unknown");
	refuses("int f(unsigned LONGLONG n)", "in:1:16: the type \"LONGLONG\" is unknown");
	refuses("typedef int t; typedef long t; t f()", "in:1:32: the type \"t\" has two");
	refuses("int vfork(void)", "in:1:5: vfork cannot be traced, since it can return twice");
	refuses("int f(void) __asm__(\"g\");", "in:1:5: this declaration renames its");
	refuses("int __REDIRECT (f, (int a), f64);", "in:1:5: this declaration renames its");
}

static void what_is_not_a_prototype_is_refused(void **state)
{
	(void)state;
	refuses("puts", "in:1:1: a result type, a name and parameters");
	refuses("extern int count;", "in:1:12: count has no parameter list");
	refuses("int (*hook)(int);", "in:1:7: hook has no parameter list");
	refuses("int f(int a", "in:1:6: this ( is never closed");
	refuses("int f(int a))", "in:1:13: this ) closes nothing");
	refuses("int f(int a,)", "in:1:13: expected a type before \")\"");
	refuses("int f(int double b)", "in:1:11: \"double\" cannot follow \"int\"");
	refuses("int f(int a size_t b)",
		"in:1:11: there are too many words here; put a comma after \"a\"");
	refuses("int f(char *a int b)", "in:1:13: there are too many words");
	refuses("int f(int a = 1)", "in:1:13: expected \",\" or \")\" before \"=\"");
	refuses("int f(void p)", "in:1:7: a parameter cannot be void");
	refuses("short long f()", "in:1:1: these words make no C type");
	refuses("/* caf\xc3\xa9 */ /* int f()", "in:1:12: this comment never ends");
}

static void a_repeated_name_must_keep_its_types(void **state)
{
	(void)state;
	reads("int f(int a); int32_t f(signed b);", "s32 f(s32 a);");
	refuses("int f(int);\nint f(long);", "in:2:5: f was given other types at in:1:5");
}

static void the_limits_are_exact(void **state)
{
	char text[512];
	char *end = stpcpy(text, "int f(int");

	(void)state;
	for (int i = 1; i < LTTCTF_MAX_FIELDS; i++)
		end = stpcpy(end, ",int");
	stpcpy(end, ")");
	refuses(text, "s32 f(s32 arg1, s32 arg2");
	stpcpy(end, ",int)");
	refuses(text, "in:1:135: f has more parameters than the limit of 32");
	snprintf(text, sizeof(text), "int f%0254d()", 0);
	refuses(text, "s32 f000");
	snprintf(text, sizeof(text), "int f%0255d()", 0);
	refuses(text, "in:1:5: the name \"f0000000000000000000...\" is too long; the limit is 255");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_const_characters_and_results_are_text),
		cmocka_unit_test(nested_declarators_are_read),
		cmocka_unit_test(the_habits_of_headers_are_seen_through),
		cmocka_unit_test(a_line_needs_no_semicolon),
		cmocka_unit_test(what_cannot_be_passed_is_refused),
		cmocka_unit_test(what_is_not_a_prototype_is_refused),
		cmocka_unit_test(a_repeated_name_must_keep_its_types),
		cmocka_unit_test(the_limits_are_exact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
