#include "base/sysctl.h"

#include <errno.h>
#include <sys/types.h>

#include <sys/sysctl.h>

enum { MOST_TRIES = 4 };

uint64_t sysctl_number(const char *name) {
    union {
        uint64_t wide;
        uint32_t narrow;
    } value = {0};
    size_t size = sizeof value;
    if (sysctlbyname(name, &value, &size, NULL, 0) != 0)
        return 0;
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

/* A list may grow between the question for its size and that for itself. */
void *sysctl_numbered(const int *name, unsigned parts, size_t *size) {
    for (int try = 0; try < MOST_TRIES && sysctl((int *)name, parts, NULL, size, NULL, 0) == 0;
         try++) {
        *size += *size / 4 + 1024;
        char *answer = calloc(*size + 1, 1);
        if (answer && sysctl((int *)name, parts, answer, size, NULL, 0) == 0)
            return answer;
        int cause = errno;
        free(answer);
        if ((errno = cause) != ENOMEM)
            break;
    }
    *size = 0;
    return NULL;
}

void *sysctl_named(const char *name, size_t *size) {
    int numbers[CTL_MAXNAME];
    size_t parts = CTL_MAXNAME;
    *size = 0;
    return sysctlnametomib(name, numbers, &parts) == 0
               ? sysctl_numbered(numbers, (unsigned)parts, size)
               : NULL;
}
