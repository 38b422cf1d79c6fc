/* The paths to a class as text shows them: one tree. Its rows are lines, but a page counts paths.
 */
#include "analysis/path_tree.h"

#include "base/sort.h"
#include "base/units.h"
#include "report/hidden.h"
#include "report/reports/paths.h"
#include "report/reports/reports.h"
#include "report/wording.h"

enum { MAX_BARS = 10, MAX_RUN_LINES = 40 };

struct ranked {
    uint32_t fork;
    bool is_weak;
    uint64_t bytes, references;
};

typedef VEC(struct ranked) ranking;

struct shown {
    uint32_t first_child, next_sibling; /* among those that are shown */
    uint32_t children;                  /* shown or not */
    uint32_t level;                     /* of branching */
    uint64_t bars; /* a bit for each level, the innermost lowest: a sibling is yet to come there */
    bool is_shown;
};

struct drawing {
    struct listing *listing;
    const struct fork *forks;
    struct shown *shown;
    bool names_strengths;
};

static int by_importance(const void *left, const void *right) {
    const struct ranked *a = left, *b = right;
    int order = compare_u64(a->is_weak, b->is_weak);
    order = order ? order : compare_u64(b->bytes, a->bytes);
    order = order ? order : compare_u64(b->references, a->references);
    return order ? order : compare_u64(a->fork, b->fork);
}

/* Marks the forks on the page's paths, and returns how many paths are not on it. */
static int64_t choose_paths(struct drawing *drawing, size_t count) {
    struct listing *listing = drawing->listing;
    ranking ends = {0};
    for (uint32_t i = 1; i < count; i++) {
        const struct fork *fork = &drawing->forks[i];
        drawing->shown[fork->parent].children++;
        if (fork->own_references)
            (void)PUSH(listing->objects, ends,
                       (struct ranked){i, fork->strength != REACH_STRONG, fork->own_bytes,
                                       fork->own_references});
    }
    VEC_SORT(ends, by_importance);
    int64_t omitted = (int64_t)ends.count;
    size_t end = min_u64(ends.count, (uint64_t)listing->end);
    for (size_t i = (size_t)listing->first; ends.items && i < end; i++, omitted--) {
        drawing->names_strengths |= ends.items[i].is_weak;
        for (uint32_t at = ends.items[i].fork; at && !drawing->shown[at].is_shown;
             at = drawing->forks[at].parent)
            drawing->shown[at].is_shown = true;
    }
    VEC_FREE(ends);
    return omitted;
}

static void link_siblings(struct drawing *drawing, size_t count) {
    ranking all = {0};
    for (uint32_t i = 1; i < count; i++) {
        const struct fork *fork = &drawing->forks[i];
        if (drawing->shown[i].is_shown)
            (void)PUSH(drawing->listing->objects, all,
                       (struct ranked){i, fork->strength != REACH_STRONG, fork->retained_bytes,
                                       fork->references});
    }
    VEC_SORT(all, by_importance);
    for (size_t i = all.count; i-- > 0;) {
        uint32_t fork = all.items[i].fork;
        struct shown *parent = &drawing->shown[drawing->forks[fork].parent];
        drawing->shown[fork].next_sibling = parent->first_child;
        parent->first_child = fork;
    }
    VEC_FREE(all);
}

/* What comes before a line's text. Of very many levels, only the inner ones are drawn. */
static json_t *margin_of(const struct shown *shown, bool is_first) {
    json_t *parts = json_array();
    json_array_append_new(parts, json_string(shown->level > MAX_BARS ? "…" : ""));
    for (uint32_t level = (uint32_t)min_u64(shown->level, MAX_BARS); level-- > 0;) {
        bool goes_on = shown->bars >> level & 1;
        json_array_append_new(parts, json_string(is_first && !level ? (goes_on ? "├ " : "└ ")
                                                                    : (goes_on ? "│ " : "  ")));
    }
    json_t *margin = joined(parts, "");
    return margin ? margin : json_string("");
}

static json_t *step_in_words(struct objects *objects, const struct fork *fork) {
    if (!fork->link)
        return json_string("(nothing holds them)");
    json_auto_t *words = words_of_link(fork->link);
    AUTO_FREE char *label = object_label(objects, fork->node);
    AUTO_FREE char *line =
        label && words ? allocate_text(&objects->error, "%s → %s%s", json_string_value(words),
                                       label, fork->is_chain ? " (a chain)" : "")
                       : NULL;
    AUTO_FREE char *stable = line ? stable_name(line, &objects->error) : NULL;
    return json_string(stable ? stable : "");
}

/* Takes `words`. Only a run's first line has the figures, which hold for all of it. */
static void add_line(struct drawing *drawing, uint32_t run, bool is_first, json_t *words) {
    const struct fork *fork = &drawing->forks[run];
    json_auto_t *margin = margin_of(&drawing->shown[run], is_first), *text = words;
    json_t *row =
        JSON_OBJECT({"step", margin && text ? json_sprintf("%s%s", json_string_value(margin),
                                                           json_string_value(text))
                                            : NULL});
    if (is_first)
        json_with(row,
                  JSON_MEMBERS(
                      {"references", json_count(fork->references)},
                      {"retained_bytes", fork->strength ? json_count(fork->retained_bytes) : NULL},
                      {"strength", drawing->names_strengths && !fork->parent
                                       ? json_string(reachability_name(fork->strength))
                                       : NULL}));
    listing_add(drawing->listing, row);
}

/* The step that all the paths through a fork take next, or 0. */
static uint32_t next_in_run(const struct drawing *drawing, uint32_t fork) {
    return drawing->shown[fork].children == 1 && !drawing->forks[fork].own_references
               ? drawing->shown[fork].first_child
               : 0;
}

/* A run is the steps from one branch to the next. Returns its last. */
static uint32_t add_run(struct drawing *drawing, uint32_t run) {
    size_t left = 0;
    uint32_t last = run;
    for (uint32_t at = run; at; at = next_in_run(drawing, at), left++)
        last = at;
    size_t skipped = left > MAX_RUN_LINES ? left - MAX_RUN_LINES + 1 : 0;
    if (skipped)
        add_line(drawing, run, true,
                 json_sprintf("… %s steps", units_count((int64_t)skipped).text));
    for (uint32_t at = run, place = 0; at; at = next_in_run(drawing, at), place++)
        if (place >= skipped)
            add_line(drawing, run, at == run,
                     step_in_words(drawing->listing->objects, &drawing->forks[at]));
    return last;
}

static void add_runs(struct drawing *drawing) {
    struct objects *objects = drawing->listing->objects;
    struct shown *shown = drawing->shown;
    u32_vec waiting = {0};
    (void)PUSH(objects, waiting, shown[0].first_child);
    while (waiting.count && objects_ok(objects)) {
        uint32_t run = waiting.items[--waiting.count];
        if (!run)
            continue;
        uint32_t below = shown[add_run(drawing, run)].first_child;
        for (uint32_t child = below; child; child = shown[child].next_sibling) {
            shown[child].level = shown[run].level + 1;
            shown[child].bars = shown[run].bars << 1 | (shown[child].next_sibling != 0);
        }
        (void)(PUSH(objects, waiting, shown[run].next_sibling) && PUSH(objects, waiting, below));
    }
    VEC_FREE(waiting);
}

void note_hidden_holders(struct listing *listing, const struct holders *holders) {
    AUTO_HIDDEN struct hidden hidden = {0};
    bool has_looked = false;
    for (size_t i = 0; i < holders->rows.count && listing->for_people && !holders->freed_bytes;
         i++) {
        const struct holding *row = &holders->rows.items[i];
        if (row->strength == REACH_STRONG)
            return;
        if (!has_looked)
            hidden_find(listing->objects, &hidden);
        has_looked = true;
        enum hiding how = hiding_of(listing->objects, &hidden, row->example.node);
        if (how) {
            snprintf(listing->note, sizeof listing->note, "It may be alive. %s",
                     hidden_reason(how));
            return;
        }
    }
}

static void list_path_tree(struct listing *listing) {
    struct objects *objects = listing->objects;
    AUTO_HOLDERS(holders, listing->analysis);
    fork_vec forks = {0};
    find_holders_of_class(&holders, listing->argument);
    merge_paths(&holders, &forks);
    AUTO_BIG struct shown *shown = big_new(forks.count, sizeof *shown, &objects->error);
    if (objects_ok(objects)) {
        struct drawing drawing = {listing, forks.items, shown};
        listing->total = choose_paths(&drawing, forks.count);
        link_siblings(&drawing, forks.count);
        add_runs(&drawing);
        listing->total += (int64_t)json_array_size(listing->rows);
    }
    note_hidden_holders(listing, &holders);
    if (holders.freed_bytes)
        snprintf(listing->note, sizeof listing->note, "Cutting every strong path frees %s.",
                 units_bytes((int64_t)holders.freed_bytes).text);
    VEC_FREE(forks);
}

const struct report path_tree_report = {
    .name = "paths",
    .title = "Paths from the roots",
    .columns = (const struct column[]){{"strength", COL_TEXT, "Strength"},
                                       {"references", COL_COUNT, "References"},
                                       {"retained_bytes", COL_BYTES, "Retained"},
                                       {"step", COL_NAME, "Path"},
                                       {COL_END}},
    .list = list_path_tree,
    .note_sql = NO_ROOTS_NOTE,
    .no_match = NO_INSTANCES,
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
};
