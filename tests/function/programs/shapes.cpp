// C++ names, and exceptions that pass through traced functions.
#include <stdexcept>

#include "cases.h"

namespace shop
{
struct Cart {
	int total = 0;
	KEPT void add(int price)
	{
		total += price;
	}
	KEPT void add(double price)
	{
		total += static_cast<int>(price);
	}
	KEPT bool operator<(const Cart &other) const
	{
		return total < other.total;
	}
};

template <typename T> struct Shelf {
	KEPT static T twice(T value)
	{
		return value + value;
	}
};
} // namespace shop

namespace
{
struct Guard {
	KEPT ~Guard()
	{
		puts("left");
	}
};

KEPT void fail(int depth)
{
	Guard guard;

	if (depth)
		fail(depth - 1);
	else
		throw std::runtime_error("no");
}

KEPT void with_large_frame(int depth)
{
	volatile char room[20000];

	room[0] = 0;
	fail(depth + room[0]);
	room[0] = 1;
}

KEPT void pass_on(int depth)
{
	with_large_frame(depth + 1);
}

KEPT void rethrow()
{
	try {
		pass_on(1);
	} catch (...) {
		throw;
	}
}

KEPT void attempt()
{
	try {
		rethrow();
	} catch (const std::exception &error) {
		puts(error.what());
	}
}
} // namespace

int main()
{
	shop::Cart cart;

	cart.add(shop::Shelf<int>::twice(1));
	cart.add(shop::Shelf<double>::twice(2));
	/* NOLINTNEXTLINE(misc-redundant-expression): only the call matters */
	printf("%d %d\n", cart.total, cart < cart);
	attempt();
	attempt();
}
