/* Functions whose values a bare name should get from debug data, or else leave out. */
#include <cstdarg>
#include <cstdint>
#include <cstdio>

#define APART __attribute__((noinline))

enum class mode : uint8_t { slow, fast };

struct large {
	long words[4];
};

struct small {
	int a, b;
};

struct owner {
	int value;
	~owner()
	{
		fflush(stdout);
	}
};

namespace shop
{
struct till {
	int total;
	APART explicit till(int start);
	int add(short amount, const char *item, mode way);
};

till::till(int start) : total(start)
{
}

APART int till::add(short amount, const char *item, mode way)
{
	return total += amount + item[0] + (int)way;
}
} // namespace shop

APART large make_large(int seed)
{
	return { { seed } };
}

APART small make_small(int seed)
{
	return { seed, seed };
}

APART owner make_owner(int seed)
{
	return { seed };
}

APART int take_small(int first, small second, int third)
{
	return first + second.a + third;
}

APART int add_all(int count, ...)
{
	va_list rest;

	va_start(rest, count);
	count += va_arg(rest, int);
	va_end(rest);
	return count;
}

APART __attribute__((ms_abi)) int foreign(int a, int b)
{
	return a * 7 - b;
}

/* An optimizing compiler drops the first parameter. */
APART static int lean(int unused, int used)
{
	(void)unused;
	return printf("%d\n", used);
}

int main(int argc, char **)
{
	shop::till till(argc);

	printf("%d\n", till.add(-argc, "A", mode::fast));
	printf("%ld %d %d\n", make_large(argc + 1).words[0], make_small(argc + 2).a,
	       make_owner(argc + 3).value);
	printf("%d %d %d\n", take_small(argc, { 2, 3 }, 4), add_all(argc, 5), foreign(argc, 2));
	return lean(argc + 10, argc + 20) + lean(argc + 11, argc + 21) < 0;
}
