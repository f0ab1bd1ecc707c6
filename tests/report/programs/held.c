/* Descriptors that are used far from where they were opened: later, or in another program. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

static char bytes[4096];

static int create(const char *path)
{
	return open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
}

static void put(int fd, size_t size)
{
	MUST(write(fd, bytes, size) == (ssize_t)size);
}

/* For each line of its input it does one round, and answers with its port. */
static void serve(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int probe = socket(AF_INET, SOCK_STREAM, 0);
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	int client = socket(AF_INET, SOCK_STREAM, 0);
	int counter = eventfd(0, 0);
	int log = create("first");
	char line[16];
	int server;

	/* As most servers do, it gives bind() its port. */
	MUST(!setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	MUST(!setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	MUST(!bind(probe, (void *)&address, sizeof(address)));
	MUST(!getsockname(probe, (void *)&address, &(socklen_t){ sizeof(address) }));
	if (getenv("ANY_PORT"))
		MUST(!listen(probe, 1));
	else
		MUST(!bind(listener, (void *)&address, sizeof(address)) && !listen(listener, 1));
	MUST(!connect(client, (void *)&address, sizeof(address)));
	server = accept(getenv("ANY_PORT") ? probe : listener, NULL, NULL);
	MUST(!close(listener) && !chdir("below"));
	while (fgets(line, sizeof(line), stdin)) {
		if (*line == 'r')
			MUST(!close(log) && create("../second") == (log = listener));
		for (int i = *line == 'f' ? 2000 : 1; i > 0; i--) {
			put(log, 3);
			put(client, 5);
			MUST(read(server, bytes, 5) == 5 && !eventfd_write(counter, 1));
			MUST(access("absent", F_OK) < 0);
		}
		printf("%d\n", ntohs(address.sin_port));
		fflush(stdout);
	}
}

static void spawn(char *self)
{
	char *argv[] = { self, "child", NULL };
	posix_spawn_file_actions_t actions;
	FILE *pipe;
	pid_t pid;

	MUST(dup2(create("parents"), 1) == 1 && dup2(1, 20) == 20 && dup2(1, 21) == 21);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions,
					 open("copied", O_WRONLY | O_CREAT | O_CLOEXEC, 0600), 20);
	posix_spawn_file_actions_addchdir_np(&actions, "below");
	posix_spawn_file_actions_addopen(&actions, 1, "opened", O_WRONLY | O_CREAT, 0600);
	MUST(!posix_spawn(&pid, self, &actions, NULL, argv, environ) && wait(NULL) == pid);
	pipe = popen("echo four", "r");
	MUST(fgets(bytes, sizeof(bytes), pipe) && !pclose(pipe));
}

static void child(void)
{
	put(1, 100);
	put(20, 20);
	put(21, 3);
}

/* The number is used, closed, and then filled by a call that names no file. */
static void pass(void)
{
	union {
		struct cmsghdr head;
		char room[CMSG_SPACE(sizeof(int))];
	} control = { { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { NULL, 0,	  &(struct iovec){ bytes, 1 },
				  1,	&control, sizeof(control),
				  0 };
	int *fd = (int *)CMSG_DATA(&control.head);
	int pair[2];
	int earlier;

	MUST(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	*fd = create("passed");
	MUST(sendmsg(pair[0], &message, 0) == 1);
	put(earlier = create("earlier"), 1);
	MUST(!close(earlier) && recvmsg(pair[1], &message, 0) == 1 && *fd == earlier);
	put(*fd, 40);
}

/* Every child closes descriptors in the way that `how` says. */
static void forks(int descriptors, const char *how)
{
	for (int i = 0; i < descriptors; i++)
		MUST(open("/dev/null", O_RDONLY) >= 0);
	for (int i = 0; i < 300; i++) {
		if (fork() == 0) {
			close(3);
			if (*how == 'e')
				close_range(4, ~0U, CLOSE_RANGE_CLOEXEC);
			if (*how == 'e')
				execl("/bin/true", "true", NULL);
			_exit(0);
		}
		wait(NULL);
	}
}

int main(int argc, char **argv)
{
	if (argc > 2)
		forks(atoi(argv[1]), argv[2]);
	else if (strcmp(argv[1], "serve") == 0)
		serve();
	else if (strcmp(argv[1], "spawn") == 0)
		spawn(argv[0]);
	else if (strcmp(argv[1], "pass") == 0)
		pass();
	else if (strcmp(argv[1], "popen") == 0)
		MUST(pclose(popen("exec cat /dev/null", "w")) == 0);
	else
		child();
	return 0;
}
