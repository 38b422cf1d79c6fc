/* What macOS tells of a process's start (KERN_PROCARGS2): the number of arguments, the program's
 * path, padding, the arguments, and the environment up to an empty word. It makes no call, so tests
 * run it anywhere. */
#pragma once

#include <string.h>

#include "cli/process.h"

/* Moves those words to the front, and returns their size. A NUL follows the block, and then them.
 */
static inline size_t start_words_keep(char *block, size_t size, enum process_words which) {
    int32_t count;
    if (size <= sizeof count)
        return 0;
    memcpy(&count, block, sizeof count);
    size_t first = sizeof count + strlen(block + sizeof count);
    while (first < size && !block[first])
        first++;
    size_t end = first;
    for (; end < size && count > 0; count--)
        end += strlen(block + end) + 1;
    if (which == PROCESS_ENVIRONMENT)
        for (first = end; end < size && block[end];)
            end += strlen(block + end) + 1;
    size_t kept = min_u64(end, size) - min_u64(first, size);
    memmove(block, block + min_u64(first, size), kept);
    block[kept] = '\0';
    return kept;
}
