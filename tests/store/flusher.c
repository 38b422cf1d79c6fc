#include "store/flusher.h"

#include <unistd.h>

#include "test.h"

enum { TWO_PAUSES_US = 800000 };

/* The system tells of a failed write once, so the last fsync would no longer hear of it. */
TEST(tells_of_a_failure_when_it_is_stopped) {
    int ends[2]; /* no pipe can be flushed */
    ck_assert_int_eq(pipe(ends), 0);
    struct error err = {0};
    for (int tries = 0; tries < 4 && !error_is_set(&err); tries++) {
        struct flusher *flusher = flusher_start(ends[1]);
        usleep(TWO_PAUSES_US);
        bool ok = flusher_stop(flusher, &err);
        ck_assert(ok != error_is_set(&err));
    }
    ASSERT_CONTAINS(err.message, "cannot write the database");
    close(ends[0]);
    close(ends[1]);
}
