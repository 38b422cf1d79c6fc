#include "report/bursts.h"

#include <math.h>
#include <string.h>

#include "report/figures/tree.h"

/* A burst has this many times its method's usual samples. Its surprise is the logarithm of the odds
 * against chance, which must be long since many methods and times are tried. */
enum { BURST_FACTOR = 4, LEAST_SAMPLES = 5, LEAST_SURPRISE = 16 };
/* A callee is named in place of its caller if it has this share of the caller's samples. */
enum { CALLEE_PERCENT = 80 };

struct run {
    int64_t first, end, samples;
    double surprise;
};

struct bursting_method {
    int64_t samples;
    double callees;            /* the frames on top of it, summed over its samples */
    uint32_t name, last_stack; /* the second is 1 more than a stack's number */
    bool is_collector;
    struct run latest, peak, best; /* the peak is the best beginning of the latest run */
};

void bursts_free(struct burst_finder *finder) {
    interner_free(&finder->names);
    VEC_FREE(finder->methods);
    VEC_FREE(finder->stacks);
}

static bool add_frame(struct burst_finder *finder, const struct stack_frame *frame, size_t callees,
                      uint32_t stack, int64_t samples, struct error *err) {
    while (finder->methods.count <= frame->method_number)
        if (!VEC_PUSH(finder->methods, err, (struct bursting_method){0}))
            return false;
    struct bursting_method *method = &finder->methods.items[frame->method_number];
    if (method->last_stack == stack + 1)
        return true;
    if (!method->last_stack)
        method->name = interner_add(&finder->names, frame->method, strlen(frame->method), err);
    method->last_stack = stack + 1;
    method->is_collector = strcmp(frame->method, "<gc>") == 0;
    method->callees += (double)callees * (double)samples;
    add_weight(&method->samples, samples);
    return method->name != MAP_MISSING && VEC_PUSH(finder->stacks, err, frame->method_number);
}

/* Of the JVM's threads only the collector counts: the compiler's bursts follow the program's. */
uint32_t bursts_add_stack(struct burst_finder *finder, const struct weighted_stack *stack,
                          int64_t samples, struct error *err) {
    uint32_t number = (uint32_t)finder->stacks.count;
    bool is_jvm = stack->depth && is_jvm_marker(stack->frames[stack->depth - 1]->method);
    for (size_t i = 0; i < stack->depth; i++) {
        const struct stack_frame *frame = stack->frames[i];
        bool counts = is_jvm ? strcmp(frame->method, "<gc>") == 0 : frame->method[0] != '<';
        if (counts && !add_frame(finder, frame, i, number, samples, err))
            return MAP_MISSING;
    }
    return VEC_PUSH(finder->stacks, err, MAP_MISSING) ? number : MAP_MISSING;
}

static double usual_samples(const struct burst_finder *finder, const struct bursting_method *method,
                            int64_t intervals) {
    return (double)method->samples * (double)intervals / (double)finder->intervals;
}

static void weigh_latest(const struct burst_finder *finder, struct bursting_method *method) {
    struct run *run = &method->latest;
    double usual = usual_samples(finder, method, run->end - run->first);
    double inside = (double)run->samples, outside = (double)method->samples - inside;
    if (run->samples < LEAST_SAMPLES || outside < 0 || inside < (double)BURST_FACTOR * usual)
        return;
    run->surprise = inside * log(inside / usual) +
                    (outside > 0 ? outside * log(outside / (inside + outside - usual)) : 0);
    if (run->surprise >= (double)LEAST_SURPRISE && run->surprise > method->peak.surprise)
        method->peak = *run;
}

/* A collection at the very end is likely to be the one that the agent asks for. */
static void end_run(const struct burst_finder *finder, struct bursting_method *method) {
    bool is_at_exit = method->is_collector && method->latest.end >= finder->intervals - 1;
    if (!is_at_exit && method->peak.surprise > method->best.surprise)
        method->best = method->peak;
    method->latest = method->peak = (struct run){0};
}

/* A run goes on, through gaps too, while a burst explains it better than the usual rate does. */
static void move_on(const struct burst_finder *finder, struct bursting_method *method,
                    int64_t interval) {
    struct run *run = &method->latest;
    weigh_latest(finder, method);
    if ((double)run->samples * log(BURST_FACTOR) <=
        (BURST_FACTOR - 1) * usual_samples(finder, method, interval - run->first)) {
        end_run(finder, method);
        run->first = interval;
    }
    run->end = interval + 1;
}

void bursts_add_samples(struct burst_finder *finder, uint32_t stack, int64_t interval,
                        int64_t samples) {
    for (const uint32_t *number = &finder->stacks.items[stack]; *number != MAP_MISSING; number++) {
        struct bursting_method *method = &finder->methods.items[*number];
        if (method->latest.end != interval + 1)
            move_on(finder, method, interval);
        add_weight(&method->latest.samples, samples);
    }
}

/* The collector does not hide the method that made its work. */
static bool is_same_burst(const struct bursting_method *a, const struct bursting_method *b) {
    return a->is_collector == b->is_collector && a->best.first < b->best.end &&
           b->best.first < a->best.end;
}

static bool is_further_in(const struct bursting_method *a, const struct bursting_method *b) {
    return a->callees / (double)a->samples < b->callees / (double)b->samples;
}

static struct bursting_method most_surprising(struct burst_finder *finder) {
    struct bursting_method top = {0};
    for (size_t i = 0; i < finder->methods.count; i++) {
        struct bursting_method *method = &finder->methods.items[i];
        weigh_latest(finder, method);
        end_run(finder, method);
        if (method->best.surprise > top.best.surprise)
            top = *method;
    }
    return top;
}

bool bursts_next(struct burst_finder *finder, struct burst *burst) {
    struct bursting_method top = most_surprising(finder), named = top;
    if (!top.best.samples)
        return false;
    for (size_t i = 0; i < finder->methods.count; i++) {
        struct bursting_method *method = &finder->methods.items[i];
        if (!is_same_burst(method, &top))
            continue;
        if ((double)method->best.samples * 100 >=
                (double)top.best.samples * (double)CALLEE_PERCENT &&
            is_further_in(method, &named))
            named = *method;
        method->best = (struct run){0};
    }
    *burst = (struct burst){interner_key(&finder->names, named.name), named.best.first,
                            named.best.end, named.best.samples, named.samples};
    return true;
}
