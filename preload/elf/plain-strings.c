#include "preload/elf/plain-strings.h"

#include <stdint.h>

/* Volatile, or the compiler would turn these loops into calls of the functions themselves. */
typedef volatile unsigned char plain_byte;
typedef volatile uint64_t __attribute__((aligned(1), may_alias)) plain_word;

void *plain_memchr(const void *start, int byte, size_t size)
{
	for (const plain_byte *at = start; size--; at++) {
		if (*at == (unsigned char)byte)
			return (void *)at;
	}
	return NULL;
}

void *plain_memrchr(const void *start, int byte, size_t size)
{
	while (size--) {
		if (((const plain_byte *)start)[size] == (unsigned char)byte)
			return (char *)start + size;
	}
	return NULL;
}

int plain_memcmp(const void *one, const void *other, size_t size)
{
	for (const plain_byte *left = one, *right = other; size--; left++, right++) {
		if (*left != *right)
			return *left - *right;
	}
	return 0;
}

void *plain_mempcpy(void *to, const void *from, size_t size)
{
	const plain_byte *source = from;
	plain_byte *target = to;

	for (; size >= sizeof(plain_word); size -= sizeof(plain_word)) {
		*(plain_word *)target = *(const plain_word *)source;
		target += sizeof(plain_word);
		source += sizeof(plain_word);
	}
	while (size--)
		*target++ = *source++;
	return (void *)target;
}

void *plain_memmove(void *to, const void *from, size_t size)
{
	if ((uintptr_t)to - (uintptr_t)from >= size) {
		plain_mempcpy(to, from, size);
		return to;
	}
	while (size--)
		((plain_byte *)to)[size] = ((const plain_byte *)from)[size];
	return to;
}

void *plain_memset(void *start, int byte, size_t size)
{
	for (plain_byte *at = start; size--; at++)
		*at = byte;
	return start;
}

size_t plain_strnlen(const char *text, size_t size)
{
	const char *end = plain_memchr(text, '\0', size);

	return end ? (size_t)(end - text) : size;
}

size_t plain_strlen(const char *text)
{
	return plain_strnlen(text, SIZE_MAX);
}

char *plain_stpcpy(char *to, const char *from)
{
	return (char *)plain_mempcpy(to, from, plain_strlen(from) + 1) - 1;
}

char *plain_strchr(const char *text, int byte)
{
	return plain_memchr(text, byte, plain_strlen(text) + 1);
}

char *plain_strrchr(const char *text, int byte)
{
	return plain_memrchr(text, byte, plain_strlen(text) + 1);
}

int plain_strncmp(const char *one, const char *other, size_t size)
{
	for (const plain_byte *left = (const void *)one, *right = (const void *)other; size--;
	     left++, right++) {
		if (*left != *right || !*left)
			return *left - *right;
	}
	return 0;
}

int plain_strcmp(const char *one, const char *other)
{
	return plain_strncmp(one, other, SIZE_MAX);
}

size_t plain_strspn(const char *text, const char *allowed)
{
	size_t length = 0;

	while (text[length] && plain_strchr(allowed, text[length]))
		length++;
	return length;
}

size_t plain_strcspn(const char *text, const char *stops)
{
	size_t length = 0;

	while (!plain_strchr(stops, text[length]))
		length++;
	return length;
}
