/* What macOS and FreeBSD tell of this process's threads. They have no timers on a thread's CPU
 * clock, so ticker.h makes those from this. */
#pragma once

#include "base/big.h"

struct surveyed_thread {
    int id;
    bool is_running; /* on a CPU or queued for one */
    uint64_t cpu_ns;
    char name[16];
};

typedef VEC(struct surveyed_thread) survey_vec;

/* Adds all of them. */
bool survey_threads(survey_vec *threads);
/* Its id is 0 if it has ended. */
struct surveyed_thread survey_thread(int id);
void signal_thread(int id, int signal);
