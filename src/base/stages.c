#include "base/stages.h"

#include "base/os.h"

static _Thread_local uint64_t ended_stints_ns;

/* This thread's CPU time, but for the stints that have ended. */
static uint64_t own_ns(void) {
    return os_thread_cpu_ns() - ended_stints_ns;
}

/* While a stage runs, it has the clocks' readings at its start. */
static void end_stage(struct stages *stages, struct stage *stage) {
    stage->wall_ns = os_now_ns() - stage->wall_ns;
    stage->cpu_ns = os_process_cpu_ns() - stage->cpu_ns;
    stage->serial_ns =
        max_u64(own_ns() - stage->serial_ns, max_u64(atomic_exchange(&stages->longest_task_ns, 0),
                                                     atomic_exchange(&stages->locked_ns, 0)));
    stage->end_bytes = os_resident_bytes();
    stage->peak_bytes = max_u64(os_peak_resident_bytes(), stage->end_bytes);
}

void stages_next(struct stages *stages, const char *name) {
    if (!stages)
        return;
    if (stages->is_running)
        end_stage(stages, &stages->items[stages->count++]);
    stages->is_running = name && stages->count < MAX_STAGES;
    if (stages->is_running)
        stages->items[stages->count] =
            (struct stage){name, os_now_ns(), os_process_cpu_ns(), own_ns()};
}

struct stint stint_begin(const struct stages *stages) {
    return (struct stint){stages ? own_ns() : 0};
}

void stint_end(struct stages *stages, struct stint stint, enum stint_kind kind) {
    if (!stages)
        return;
    uint64_t spent = own_ns() - stint.start_ns;
    ended_stints_ns += spent;
    if (kind == STINT_LOCKED)
        stages->locked_ns += spent;
    uint_fast64_t longest = stages->longest_task_ns;
    while (kind == STINT_TASK && spent > longest &&
           !atomic_compare_exchange_weak(&stages->longest_task_ns, &longest, spent)) {
    }
}
