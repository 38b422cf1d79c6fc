/* A recording, interval by interval. */
#include <string.h>

#include "base/interner.h"
#include "report/bursts.h"
#include "report/figures/figures.h"
#include "report/figures/tree.h"
#include "report/intervals.h"
#include "report/reports/profile.h"
#include "report/reports/reports.h"
#include "report/stacks.h"
#include "report/time_text.h"

enum { USUAL_ROWS = 200, MOST_ROWS = 1000000, BAR_WIDTH = 10 };
enum { LEAST_USUAL_STEP_MS = 50 }; /* a shorter row has too few samples to say much */
enum { MOST_BURSTS = 3, LONGEST_NAME = 200 };

enum measure { SAMPLES, RUNNING, ALLOCATED, WAITED, PAUSED, MEASURES };

/* An activity that passes the filters. */
struct counted {
    enum measure measure;
    uint32_t method; /* the innermost, if it may be an interval's hottest; or MAP_MISSING */
    uint32_t stack;  /* among those of bursts, if it has a method */
    bool is_jvm;     /* a sample of one of the JVM's own threads */
};

struct method_count {
    int64_t now; /* in the interval in hand */
    bool is_jvm;
};

struct interval {
    int64_t sums[MEASURES], jvm_samples, pauses, method_samples;
    uint32_t method;
};

struct timeline {
    struct listing *listing;
    struct intervals intervals;
    enum measure by_method; /* the samples that choose the hottest */
    VEC(struct counted) counted;
    struct map by_activity;
    struct interner names;
    VEC(struct method_count) methods; /* by name */
    u32_vec seen;                     /* the methods of the interval in hand */
    struct interval *all;
    struct burst_finder bursts;
    bool has[MEASURES], has_jvm;
};

static void timeline_free(struct timeline *timeline) {
    VEC_FREE(timeline->counted);
    map_free(&timeline->by_activity);
    interner_free(&timeline->names);
    VEC_FREE(timeline->methods);
    VEC_FREE(timeline->seen);
    bursts_free(&timeline->bursts);
    big_free(timeline->all);
}

static uint32_t method_named(struct timeline *timeline, const char *name, bool is_jvm,
                             struct error *err) {
    uint32_t method = interner_add(&timeline->names, name, strlen(name), err);
    if (method == MAP_MISSING ||
        (method == timeline->methods.count &&
         !VEC_PUSH(timeline->methods, err, (struct method_count){.is_jvm = true})))
        return MAP_MISSING;
    timeline->methods.items[method].is_jvm &= is_jvm;
    return method;
}

static bool add_counted(struct timeline *timeline, uint64_t activity, struct counted counted,
                        struct error *err) {
    timeline->has[counted.measure] = true;
    timeline->has_jvm |= counted.is_jvm;
    return VEC_PUSH(timeline->counted, err, counted) &&
           map_put(&timeline->by_activity, activity, timeline->counted.count - 1, err);
}

static bool add_activity(void *context, const struct weighted_stack *stack, struct error *err) {
    struct timeline *timeline = context;
    struct counted counted = {(enum measure)stack->values[1], MAP_MISSING};
    bool is_jvm = stack->depth && is_jvm_marker(stack->frames[stack->depth - 1]->method);
    counted.is_jvm = is_jvm && counted.measure == SAMPLES;
    if (counted.measure == timeline->by_method) {
        const char *leaf = stack->depth ? stack->frames[0]->method : "<empty trace>";
        counted.method =
            method_named(timeline, leaf, is_jvm || (stack->depth && leaf[0] == '<'), err);
        counted.stack = bursts_add_stack(&timeline->bursts, stack, stack->values[2], err);
    }
    return !error_is_set(err) && add_counted(timeline, (uint64_t)stack->values[0], counted, err);
}

/* No filter applies to the collector's pauses, which stop every thread. */
static bool read_activities(struct timeline *timeline) {
    static const struct profile_kind activities = {
        .sql =
            "SELECT *, 1 AS weight, CASE kind WHEN 'sample' THEN 0 WHEN 'allocation' THEN 2"
            " WHEN 'wait' THEN 3 WHEN 'state' THEN iif(state = 'running', 1, NULL) END AS measure"
            " FROM activity WHERE measure NOT NULL",
        .values = "r.id, measure, count"};
    struct listing *listing = timeline->listing;
    struct objects *objects = listing->objects;
    int64_t is_wall = 0;
    sql_read_int(objects->db, "SELECT" PROPERTY("cpu") "IS 'wall'", &is_wall, &objects->error);
    timeline->by_method = is_wall ? RUNNING : SAMPLES;
    stacks_each_cached(&listing->workspace->stacks, objects->db, &activities,
                       listing->request->filters, add_activity, timeline, &objects->error);
    FOR_EACH_ROW (row, objects, "SELECT id FROM activity WHERE kind = ?", sql_text("pause"))
        add_counted(timeline, sql_column_u64(row, 0), (struct counted){PAUSED, MAP_MISSING},
                    &objects->error);
    return objects_ok(objects);
}

/* The program's own methods come before the JVM's threads, which have a column of their own. */
static bool is_hotter(const struct timeline *timeline, uint32_t method, uint32_t other) {
    const struct method_count *a = &timeline->methods.items[method],
                              *b = &timeline->methods.items[other];
    if (a->is_jvm != b->is_jvm)
        return b->is_jvm;
    return a->now != b->now ? a->now > b->now
                            : strcmp(interner_key(&timeline->names, method),
                                     interner_key(&timeline->names, other)) < 0;
}

static void end_interval(struct timeline *timeline, int64_t number) {
    struct interval *interval = &timeline->all[number];
    for (size_t i = 0; i < timeline->seen.count; i++) {
        uint32_t method = timeline->seen.items[i];
        interval->method =
            !i || is_hotter(timeline, method, interval->method) ? method : interval->method;
    }
    if (timeline->seen.count)
        interval->method_samples = timeline->methods.items[interval->method].now;
    for (; timeline->seen.count; timeline->seen.count--)
        timeline->methods.items[timeline->seen.items[timeline->seen.count - 1]].now = 0;
}

static void add_moment(struct timeline *timeline, int64_t number, const struct counted *counted,
                       int64_t count, int64_t amount) {
    struct interval *interval = &timeline->all[number];
    add_weight(&interval->sums[counted->measure], counted->measure <= RUNNING ? count : amount);
    add_weight(&interval->pauses, counted->measure == PAUSED ? count : 0);
    add_weight(&interval->jvm_samples, counted->is_jvm ? count : 0);
    if (counted->method == MAP_MISSING || count <= 0)
        return;
    bursts_add_samples(&timeline->bursts, counted->stack, number, count);
    int64_t *now = &timeline->methods.items[counted->method].now;
    if (*now || PUSH(timeline->listing->objects, timeline->seen, counted->method))
        add_weight(now, count);
}

static void read_moments(struct timeline *timeline) {
    const struct intervals *intervals = &timeline->intervals;
    int64_t number = 0;
    FOR_EACH_ROW (row, timeline->listing->objects,
                  "SELECT * FROM main.moment WHERE time_ms >= ? AND time_ms < ? ORDER BY time_ms",
                  sql_int((uint64_t)intervals->from_ms), sql_int((uint64_t)intervals->until_ms)) {
        uint32_t place = map_get(&timeline->by_activity, sql_column_u64(row, 1));
        int64_t next = interval_at(intervals, sqlite3_column_int64(row, 0));
        if (place == MAP_MISSING || next < number || next >= interval_count(intervals))
            continue;
        if (next != number)
            end_interval(timeline, number);
        number = next;
        add_moment(timeline, number, &timeline->counted.items[place], sqlite3_column_int64(row, 2),
                   sqlite3_column_int64(row, 3));
    }
    end_interval(timeline, number);
}

static json_t *bar_of(int64_t samples, int64_t most) {
    static const char full[] = "##########";
    int width = most > 0 && samples > 0
                    ? (int)__builtin_ceil((double)BAR_WIDTH * (double)samples / (double)most)
                    : 0;
    return most > 0 ? json_sprintf("%.*s", width, full) : NULL;
}

/* With as many decimals as the steps need, so that the rows line up. */
static json_t *start_text(const struct intervals *intervals, int64_t start_ms) {
    int64_t step = intervals->step_ms, from = intervals->from_ms;
    int decimals = step % 100 || from % 100 ? 2 : step % 1000 || from % 1000 ? 1 : 0;
    return json_sprintf("%.*fs", decimals, (double)start_ms / 1e3);
}

static json_t *row_of(const struct timeline *timeline, int64_t number, int64_t most_samples) {
    const struct interval *interval = &timeline->all[number];
    const int64_t *sums = interval->sums;
    const bool *has = timeline->has;
    int64_t start = interval_start(&timeline->intervals, number);
    bool has_method = interval->method_samples > 0;
    return JSON_OBJECT(
        {"start_ms", json_integer(start)},
        {"duration_ms", json_integer(interval_start(&timeline->intervals, number + 1) - start)},
        {"start", start_text(&timeline->intervals, start)},
        {"time_ms", json_integer(timeline->intervals.started_ms + start)},
        {"samples", json_integer(sums[SAMPLES])},
        {"bar",
         timeline->listing->is_text ? bar_of(sums[timeline->by_method], most_samples) : NULL},
        {"running_samples", timeline->by_method == RUNNING ? json_integer(sums[RUNNING]) : NULL},
        {"jvm_samples", timeline->has_jvm ? json_integer(interval->jvm_samples) : NULL},
        {"gc_pauses", json_integer(interval->pauses)}, {"gc_pause_ns", json_integer(sums[PAUSED])},
        {"allocated_bytes", has[ALLOCATED] ? json_integer(sums[ALLOCATED]) : NULL},
        {"waited_ns", has[WAITED] ? json_integer(sums[WAITED]) : NULL},
        {"method_samples", has_method ? json_integer(interval->method_samples) : NULL},
        {"method_percent", json_share(interval->method_samples, (double)sums[timeline->by_method])},
        {"method",
         has_method ? json_string(interner_key(&timeline->names, interval->method)) : NULL});
}

static void note_burst(const struct timeline *timeline, const char *lead,
                       const struct burst *burst) {
    struct listing *listing = timeline->listing;
    json_auto_t *method = report_text(burst->method, &listing->objects->error);
    const char *name = json_string_value(method);
    size_t length = strlen(listing->note);
    snprintf(listing->note + length, sizeof listing->note - length,
             "%s %s, with %s of its %s samples in --from %s --until %s. ", lead,
             name && strlen(name) < LONGEST_NAME ? name : "one method",
             units_count(burst->samples).text, units_count(burst->all_samples).text,
             seconds_text(interval_start(&timeline->intervals, burst->first)).text,
             seconds_text(interval_start(&timeline->intervals, burst->end)).text);
}

/* Bursts come first, since a terminal may have room for the note's start only. */
static void write_note(struct timeline *timeline) {
    struct listing *listing = timeline->listing;
    struct burst burst;
    for (int i = 0; i < MOST_BURSTS && bursts_next(&timeline->bursts, &burst); i++)
        note_burst(timeline, i ? "Another is of" : "The largest burst is of", &burst);
    size_t length = strlen(listing->note);
    snprintf(listing->note + length, sizeof listing->note - length,
             "Each row is %s, counted from %s; --step chooses, down to %s.",
             seconds_text(timeline->intervals.step_ms).text,
             clock_text(timeline->intervals.started_ms).text,
             seconds_text(timeline->intervals.finest_ms).text);
}

/* False if the file has no times, and if --step does not suit it. */
static bool choose_intervals(struct intervals *intervals, sqlite3 *db, const char *step,
                             struct error *err) {
    double ms;
    if (!intervals_read(intervals, db, USUAL_ROWS, err))
        return false;
    if (!step || !parse_duration(step, &ms)) {
        if (intervals->step_ms < LEAST_USUAL_STEP_MS &&
            LEAST_USUAL_STEP_MS % intervals->finest_ms == 0)
            intervals->step_ms = LEAST_USUAL_STEP_MS;
        return true;
    }
    int64_t us = (int64_t)(ms * 1e3 + 0.5);
    if (!us || us % (intervals->finest_ms * 1000))
        return error_set(
            err, ERROR_INPUT,
            "this recording keeps time in steps of %s, so --step must be a multiple of that",
            seconds_text(intervals->finest_ms).text);
    intervals->step_ms = us / 1000;
    return interval_count(intervals) <= MOST_ROWS ||
           error_set(err, ERROR_INPUT,
                     "--step %s makes more than %s rows; narrow them with --from and --until", step,
                     units_count(MOST_ROWS).text);
}

static void check_step(struct objects *objects, const struct request *request,
                       const char *argument UNUSED) {
    choose_intervals(&(struct intervals){0}, objects->db, request->step, &objects->error);
}

static void list_intervals(struct listing *listing) {
    struct objects *objects = listing->objects;
    CLEANUP(timeline_free) struct timeline timeline = {listing};
    if (!report_is_present(objects->db, listing->report, &objects->error) ||
        !choose_intervals(&timeline.intervals, objects->db, listing->request->step,
                          &objects->error))
        return;
    int64_t count = interval_count(&timeline.intervals), most = 0;
    timeline.bursts.intervals = count;
    if (!BIG_NEW(timeline.all, (size_t)count, &objects->error) || !read_activities(&timeline))
        return;
    read_moments(&timeline);
    for (int64_t i = 0; i < count; i++)
        most = (int64_t)max_u64((uint64_t)most, (uint64_t)timeline.all[i].sums[timeline.by_method]);
    for (int64_t i = 0; i < count; i++)
        if (listing_wants_next(listing))
            listing_add(listing, row_of(&timeline, i, most));
    write_note(&timeline);
}

const struct report timeline_report = {
    .name = "timeline",
    .title = "Timeline",
    .help = "each interval of a recording: its samples, GC pauses and hottest method",
    .columns = (const struct column[]){{"start", COL_TEXT, "From", FOR_PEOPLE},
                                       {"start_ms", COL_NUMBER},
                                       {"duration_ms", COL_NUMBER},
                                       {"time_ms", COL_NUMBER},
                                       {"samples", COL_COUNT, "Samples"},
                                       {"running_samples", COL_COUNT, "Running"},
                                       {"bar", COL_TEXT, "", FOR_PEOPLE | OPTIONAL},
                                       {"jvm_samples", COL_COUNT, "JVM's", OPTIONAL},
                                       {"gc_pauses", COL_COUNT},
                                       {"gc_pause_ns", COL_DURATION, "GC pause"},
                                       {"allocated_bytes", COL_BYTES, "Allocated", OPTIONAL},
                                       {"waited_ns", COL_DURATION, "Waited", OPTIONAL},
                                       {"method_samples", COL_COUNT},
                                       {"method_percent", COL_PERCENT, "Share"},
                                       {"method", COL_NAME, "Hottest method"},
                                       {COL_END}},
    .list = list_intervals,
    .filters = {[FILTER_CLASS] = true, [FILTER_METHOD] = true, [FILTER_THREAD] = true},
    .takes_range = true,
    .takes_native = true,
    .usual_rows = USUAL_ROWS,
    .check = check_step,
    .figures = timeline_figures,
    .note_sql = timeline_notes,
    .present_sql = "SELECT EXISTS (SELECT 1 FROM recording) AND (NOT EXISTS (SELECT 1 FROM timing)"
                   " OR EXISTS (SELECT 1 FROM activity WHERE kind != 'pause'))",
    .absent = "This file does not say when things happened. Our agent does so after release 1.0.0, "
              "for all but cpu=times.",
};
