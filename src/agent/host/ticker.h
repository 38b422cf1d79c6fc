/* Timers on threads' CPU clocks, for systems that have none. While there are any, a thread of ours
 * reads the clocks at each tick, and signals the threads that are due and running. The functions
 * are like the host_timer ones. */
#pragma once

#include "agent/host/survey.h"

enum { TICKER_NS = 2000000 };

struct ticker_system {
    bool (*survey)(survey_vec *threads);
    void (*signal)(int thread_id, int signal);
};

int ticker_create(const struct ticker_system *system, int thread_id, int signal, void *value);
void ticker_set_sigsafe(int timer, uint64_t first_ns, uint64_t interval_ns);
void ticker_delete(int timer);
/* A signal from a thread carries no value. NULL unless the thread's timer has fired since the last
 * call. */
void *ticker_take_value_sigsafe(int thread_id);
