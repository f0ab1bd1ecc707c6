/* The functions of <string.h> that the shim calls, written so that they use no vector register. */
#ifndef LTTCTF_PRELOAD_ELF_PLAIN_STRINGS_H
#define LTTCTF_PRELOAD_ELF_PLAIN_STRINGS_H

#include <stddef.h>

void *plain_memchr(const void *start, int byte, size_t size);
int plain_memcmp(const void *one, const void *other, size_t size);
void *plain_memmove(void *to, const void *from, size_t size);
void *plain_mempcpy(void *to, const void *from, size_t size);
void *plain_memrchr(const void *start, int byte, size_t size);
void *plain_memset(void *start, int byte, size_t size);
char *plain_stpcpy(char *to, const char *from);
char *plain_strchr(const char *text, int byte);
int plain_strcmp(const char *one, const char *other);
size_t plain_strcspn(const char *text, const char *stops);
size_t plain_strlen(const char *text);
int plain_strncmp(const char *one, const char *other, size_t size);
size_t plain_strnlen(const char *text, size_t size);
char *plain_strrchr(const char *text, int byte);
size_t plain_strspn(const char *text, const char *allowed);

#define plain_bcmp plain_memcmp
#define plain_memcpy plain_memmove

#endif
