/* Loses objects in the ways of C++, and keeps others by pointers that are not to their starts. */
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

struct First {
	virtual ~First() = default;
};

struct Second {
	virtual ~Second() = default;
};

struct Both : First, Second {
};

struct Partner {
	std::shared_ptr<Partner> other;
	std::string name = std::string(100, 'x');
};

Second *volatile second_base;
std::string *volatile counted_array;
static std::vector<int *> destroyed_at_exit;

static void lose_cycle()
{
	auto one = std::make_shared<Partner>();

	one->other = std::make_shared<Partner>();
	one->other->other = one;
}

static void lose_map()
{
	auto *volatile names = new std::map<int, std::string>;

	for (int i = 0; i < 100; i++)
		(*names)[i] = std::string(40, 'y');
}

int main()
{
	second_base = new Both;
	counted_array = new std::string[7];
	destroyed_at_exit.push_back(new int[10]);
	lose_cycle();
	std::thread(lose_map).join();
	try {
		throw std::runtime_error("caught");
	} catch (const std::exception &) {
		return 0;
	}
}
