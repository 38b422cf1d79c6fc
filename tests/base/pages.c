/* The pages of macOS and FreeBSD, under names of their own. */
#define os_pages_map bsd_pages_map
#define os_pages_grow bsd_pages_grow
#define os_pages_drop bsd_pages_drop
#include "base/pages_bsd.c" // NOLINT(bugprone-suspicious-include)

#include "test.h"

enum { MIB = 1 << 20 };

TEST_EACH(growing_keeps_the_content_and_adds_zeros, 2) {
    int fd = _i ? os_nameless_file("/tmp") : -1;
    ck_assert(!_i || os_reserve_file(fd, 0, 10 * MIB));
    char *pages = _i ? os_pages_of_file(fd, 6 * MIB) : os_pages_map(6 * MIB);
    for (size_t at = 0; at < 6 * MIB; at += 1001)
        pages[at] = (char)(at % 100 + 1);
    pages = os_pages_grow(pages, 6 * MIB, 10 * MIB, fd);
    for (size_t at = 0; at < 10 * MIB; at += 1001)
        REQUIRE(pages[at] == (char)(at < 6 * MIB ? at % 100 + 1 : 0), "at %zu", at);
    os_pages_drop(pages, 2 * MIB);
    ck_assert_int_eq(pages[1001], 0);
    ck_assert_int_eq(pages[3003000], 1);
}
