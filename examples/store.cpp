/*
 * A key-value server with a thread for each client. It takes the lines "set KEY VALUE", "get KEY"
 * and "quit".
 *
 *	c++ store.cpp -o store -pthread $(pkg-config --cflags --libs lttctf)
 *	lttctf record -e 'store:*' -- ./store 7000
 */
#include <arpa/inet.h>
#include <err.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>

#include <lttctf/tracepoint.h>

namespace
{

class store
{
public:
	void set(const std::string &key, const std::string &value)
	{
		TRACEPOINT_SPAN(store, set, key, (bytes, value.size()));
		std::lock_guard<std::mutex> guard(mutex_);

		values_[key] = value;
	}

	std::string get(const std::string &key)
	{
		TRACEPOINT_SPAN(store, get, key); // ends on the exception too
		std::lock_guard<std::mutex> guard(mutex_);
		auto found = values_.find(key);

		if (found == values_.end())
			throw std::runtime_error("no such key");
		return found->second;
	}

private:
	std::mutex mutex_;
	std::map<std::string, std::string> values_;
};

std::string run(store &values, const std::string &verb, std::istream &words)
{
	std::string key;
	std::string value;

	try {
		if (verb == "get" && words >> key)
			return values.get(key);
		if (verb != "set" || !(words >> key >> value))
			throw std::runtime_error("bad command");
		values.set(key, value);
		return "ok";
	} catch (const std::runtime_error &error) {
		TRACEPOINT_LEVEL(WARNING, store, refused, verb, (why, error.what()));
		return std::string("error: ") + error.what();
	}
}

void serve(const std::shared_ptr<store> &values, int listener, int client)
{
	std::unique_ptr<FILE, int (*)(FILE *)> input(fdopen(client, "r"), fclose);
	char line[1024];

	while (input && fgets(line, sizeof(line), input.get())) {
		std::istringstream words(line);
		std::string verb;

		if (words >> verb && verb == "quit") {
			shutdown(listener, SHUT_RDWR);
			return;
		}
		const std::string reply = run(*values, verb, words) + '\n';

		send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
	}
}

int listen_on(int port)
{
	const int listener = socket(AF_INET, SOCK_STREAM, 0);
	const int yes = 1;
	sockaddr_in address{};
	auto *generic = reinterpret_cast<sockaddr *>(&address);
	socklen_t size = sizeof(address);

	address.sin_family = AF_INET;
	address.sin_port = htons(port);
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
	if (bind(listener, generic, size) || listen(listener, SOMAXCONN) ||
	    getsockname(listener, generic, &size))
		err(EXIT_FAILURE, "cannot listen on port %d", port);
	std::printf("listening on port %d\n", ntohs(address.sin_port));
	std::fflush(stdout);
	return listener;
}

} // namespace

int main(int argc, char **argv)
{
	const int listener = listen_on(argc > 1 ? std::atoi(argv[1]) : 0);
	const auto values = std::make_shared<store>();

	for (int client; (client = accept(listener, nullptr, nullptr)) >= 0;) {
		TRACEPOINT(store, accepted, client);
		std::thread(serve, values, listener, client).detach();
	}
}
