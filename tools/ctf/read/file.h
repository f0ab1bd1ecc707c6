/* Reads a file by position. It need not stay open, so descriptors do not run out. */
#ifndef LTTCTF_CTF_READ_FILE_H
#define LTTCTF_CTF_READ_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ctf_file {
	const char *path;
	uint64_t size; /* when it was found; what is added later is not read */
	/* If it is in memory, these are its bytes from the offset `first` on. */
	const char *bytes;
	uint64_t first;
	bool may_stay_open;
	bool is_open;
	int fd;
	int error; /* the errno value of the last read that failed */
};

bool ctf_file_read(struct ctf_file *file, void *data, size_t size, uint64_t offset);
void ctf_file_close(struct ctf_file *file);

#endif
