/* A library whose write calls write again, by its public name, for each byte. */
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int fd, const void *bytes, size_t size) {
    if (size <= 1) return syscall(SYS_write, fd, bytes, size);
    for (size_t i = 0; i < size; i++)
        if (write(fd, (const char *)bytes + i, 1) != 1) return -1;
    return (ssize_t)size;
}
