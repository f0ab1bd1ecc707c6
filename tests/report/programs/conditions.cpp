// Wakes a thread from a condition variable and keeps the mutex from it, in the way that the
// argument names. Each first holds the mutex for a while without waking anyone.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>
#include <threads.h>
#include <unistd.h>

using namespace std::chrono_literals;

static const auto asleep_for = 200ms, kept_for = 100ms;
static std::mutex queue_lock, other_lock;
static std::condition_variable ready;
static std::atomic<int> sleepers;

using unique_lock = std::unique_lock<std::mutex>;

static std::thread start(const char *name, const std::function<void(unique_lock &)> &wait)
{
	int before = sleepers;
	std::thread thread([=] {
		pthread_setname_np(pthread_self(), name);
		unique_lock held(queue_lock);
		sleepers++;
		wait(held);
	});

	while (sleepers == before || !queue_lock.try_lock())
		std::this_thread::sleep_for(1ms);
	queue_lock.unlock();
	return thread;
}

static void await(unique_lock &held)
{
	ready.wait(held); /* @await */
}

static void keep(const std::function<void()> &wake)
{
	queue_lock.lock(); /* @keep */
	std::this_thread::sleep_for(asleep_for);
	wake();
	std::this_thread::sleep_for(kept_for);
	queue_lock.unlock();
}

static void use_c11()
{
	static mtx_t c11_lock;
	static cnd_t c11_ready;

	mtx_init(&c11_lock, mtx_plain);
	cnd_init(&c11_ready);
	mtx_lock(&c11_lock);
	std::thread keeper([] {
		mtx_lock(&c11_lock);
		std::this_thread::sleep_for(asleep_for);
		cnd_signal(&c11_ready);
		std::this_thread::sleep_for(kept_for);
		mtx_unlock(&c11_lock);
	});
	cnd_wait(&c11_ready, &c11_lock);
	mtx_unlock(&c11_lock);
	keeper.join();
}

static void deadlock()
{
	start("first", [](unique_lock &held) {
		other_lock.lock();
		await(held);
	}).detach();
	queue_lock.lock();
	ready.notify_one();
	ualarm(200000, 0);
	other_lock.lock();
}

int main(int, char **argv)
{
	std::string way = argv[1];

	if (way == "signal" || way == "broadcast") {
		std::thread first = start("first", await), second = start("second", await);

		keep([&] { way == "signal" ? ready.notify_one() : ready.notify_all(); });
		ready.notify_all();
		first.join();
		second.join();
	} else if (way == "steady" || way == "system") {
		std::thread first = start("first", [&](unique_lock &held) {
			if (way == "steady")
				ready.wait_for(held, asleep_for);
			else
				ready.wait_until(held,
						 std::chrono::system_clock::now() + asleep_for);
		});

		keep([] {});
		first.join();
	} else if (way == "free") {
		std::thread first = start("first", await);

		keep([] {});
		ready.notify_one();
		first.join();
	} else if (way == "cancel") {
		std::thread first = start("first", [](unique_lock &held) {
			pthread_cond_wait(ready.native_handle(), held.mutex()->native_handle());
		});

		keep([&] { pthread_cancel(first.native_handle()); });
		first.join();
	} else if (way == "c11") {
		use_c11();
	} else {
		deadlock();
	}
}
