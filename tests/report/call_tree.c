/* Call trees and their flame graphs, against sums over every prefix of every stack. */
#include "dump.h"
#include "explore/view.h"
#include "render.h"
#include "report/listing.h"
#include "report/question.h"

/* Each name is part of the next, or would be special in a pattern. */
static const char *const methods[] = {"Cart.add", "Cart.addAll", "MyCart.add", "Job.run"};
static const char *const threads[] = {"pool-1", "pool-10", "a*|b?"};
static const char *const classes[] = {"byte[]", "Cart"};

struct stack {
    const char **frames; /* the outermost first */
    size_t depth;
    uint32_t thread, class;
    int64_t weight; /* samples, and an eighth of the bytes */
};

struct profile {
    struct stack *stacks;
    size_t count;
};

static void write_traces(FILE *file, struct profile profile) {
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        fprintf(file, "THREAD START (obj=%zu, id = %zu, name=\"%s\", group=\"main\")\n", i + 1,
                i + 1, threads[i]);
    for (size_t i = 0; i < profile.count; i++) {
        const struct stack *stack = &profile.stacks[i];
        fprintf(file, "TRACE %zu: (thread=%u)\n%s", i + 1, stack->thread + 1,
                stack->depth ? "" : "\t<empty>\n");
        for (size_t depth = stack->depth; depth--;)
            fprintf(file, "\t%s(A.java:%zu)\n", stack->frames[depth], i % 3 + 1);
    }
}

static struct workspace *import_profile(struct profile profile) {
    struct capture text;
    FILE *file = capture_start(&text);
    int64_t total = 0;
    fputs("JAVA PROFILE 1.0.1, created Mon Jan  1 00:00:00 2024\n\n--------\n\n", file);
    write_traces(file, profile);
    fputs("SITES BEGIN (ordered by live bytes) Mon Jan  1 00:00:00 2024\n"
          "          percent          live          alloc'ed  stack class\n"
          " rank   self  accum     bytes objs     bytes  objs trace name\n",
          file);
    for (size_t i = 0; i < profile.count; total += profile.stacks[i++].weight)
        fprintf(file, "%zu 0.00%% 0.00%% 0 0 %" PRId64 " 1 %zu %s\n", i + 1,
                8 * profile.stacks[i].weight, i + 1, classes[profile.stacks[i].class]);
    fprintf(file,
            "SITES END\nCPU SAMPLES BEGIN (total = %" PRId64 ") Mon Jan  1 00:00:00 2024\n"
            "rank   self  accum   count trace method\n",
            total);
    for (size_t i = 0; i < profile.count; i++)
        fprintf(file, "%zu 0.00%% 0.00%% %" PRId64 " %zu x\n", i + 1, profile.stacks[i].weight,
                i + 1);
    fputs("CPU SAMPLES END\n", file);
    const char *bytes = capture_end(&text);
    struct error err = {0};
    struct workspace *workspace = workspace_of(
        import_bytes(bytes, strlen(bytes), (struct import_options){0}, false, &err), NULL, &err);
    REQUIRE_OK(&err);
    return workspace;
}

static struct profile random_profile(uint64_t seed, size_t count, size_t least, uint32_t spread) {
    struct profile profile = {NEW_ARRAY(struct stack, count), count};
    for (struct stack *stack = profile.stacks; stack < profile.stacks + count; stack++) {
        stack->depth = least + random_below(&seed, spread);
        stack->thread = random_below(&seed, COUNT_OF(threads));
        stack->class = random_below(&seed, COUNT_OF(classes));
        stack->weight = 1 + random_below(&seed, 50);
        stack->frames = NEW_ARRAY(const char *, stack->depth);
        for (size_t i = 0; i < stack->depth; i++)
            stack->frames[i] = methods[random_below(&seed, COUNT_OF(methods))];
    }
    return profile;
}

/* `flags` is like "call-tree=all inverted". NULL if it is refused. */
static json_t *try_table(struct workspace *workspace, const char *flags, struct error *err) {
    struct question question = {&file_reports, .top = "0"};
    struct request request;
    for (char *rest = format("%s", flags); rest;) {
        char *value = strsep(&rest, " "), *name = strsep(&value, "=");
        if (name[0])
            question_set(&question, name, value, err);
    }
    json_auto_t *view = question_request(&question, &request, err)
                            ? view_of(workspace, &request, VIEW_FIGURES, err)
                            : NULL;
    return json_incref(json_array_get(json_object_get(view, "tables"), 0));
}

static json_t *table_of(struct workspace *workspace, const char *flags) {
    struct error err = {0};
    json_t *table = try_table(workspace, flags, &err);
    REQUIRE_OK(&err);
    return table;
}

static const json_t *row_at(const json_t *table, size_t index) {
    return json_array_get(json_object_get(table, "rows"), index);
}

static const json_t *figure_of(const json_t *table) {
    return json_array_get(json_object_get(table, "figures"), 0);
}

static void add_to(json_t *sums, const char *key, int64_t weight) {
    json_object_set_new(sums, key, json_integer(integer_at(sums, key) + weight));
}

/* Weights by paths, such as "/Job.run/Cart.add". */
struct sums {
    json_t *total, *self;
};

static void sums_free(struct sums *sums) {
    json_decref(sums->total);
    json_decref(sums->self);
}
#define AUTO_SUMS(name) CLEANUP(sums_free) struct sums name = {json_object(), json_object()}

struct shape {
    bool is_inverted, is_by_thread, has_classes;
    const char *focus, *thread;
};

static void add_naively(struct sums *sums, const struct stack *stack, struct shape shape) {
    size_t count = stack->depth + (shape.has_classes || !stack->depth);
    const char *path = shape.is_by_thread ? format("/%s", threads[stack->thread]) : "";
    int64_t weight = stack->weight * (shape.has_classes ? 8 : 1);
    bool has_begun = false;
    for (size_t i = 0; i < count; i++) {
        size_t at = shape.is_inverted ? count - 1 - i : i;
        const char *name = at < stack->depth   ? stack->frames[at]
                           : shape.has_classes ? classes[stack->class]
                                               : "<empty trace>";
        if (!has_begun && shape.focus && strcmp(name, shape.focus) != 0)
            continue;
        if (!has_begun && shape.is_by_thread)
            add_to(sums->total, path, weight);
        has_begun = true;
        add_to(sums->total, path = format("%s/%s", path, name), weight);
        if (at == count - 1)
            add_to(sums->self, path, weight);
    }
}

static void sum_naively(struct sums *sums, struct profile profile, struct shape shape) {
    for (size_t i = 0; i < profile.count; i++)
        if (!shape.thread || strcmp(shape.thread, threads[profile.stacks[i].thread]) == 0)
            add_naively(sums, &profile.stacks[i], shape);
}

/* Adds a figure's nodes but its root to `totals`, and their paths to `opens`. */
static void read_figure(const json_t *figure, const char *above, json_t *totals, json_t *opens) {
    const json_t *nodes = json_object_get(figure, "nodes");
    const char **paths = NEW_ARRAY(const char *, json_array_size(nodes) / 6);
    paths[0] = above;
    for (size_t i = 1; i < json_array_size(nodes) / 6; i++) {
        size_t name = (size_t)json_integer_value(json_array_get(nodes, 6 * i + 1));
        paths[i] =
            format("%s/%s", paths[json_integer_value(json_array_get(nodes, 6 * i))],
                   json_string_value(json_array_get(json_object_get(figure, "names"), name)));
        add_to(totals, paths[i], json_integer_value(json_array_get(nodes, 6 * i + 2)));
        json_object_set(opens, paths[i], json_array_get(json_object_get(figure, "opens"), i));
    }
}

/* Opens every row. Each level's figure must be all that is below it. */
// NOLINTNEXTLINE(misc-no-recursion)
static void open_all(struct workspace *workspace, const char *flags, const char *open,
                     const char *above, struct sums *sums) {
    json_auto_t *table = table_of(workspace, format("call-tree=%s %s", open, flags)),
                *drawn = json_object(), *opens = json_object();
    read_figure(figure_of(table), above, drawn, opens);
    REQUIRE(row_at(table, 0), "%s opens to nothing", above);
    AUTO_SUMS(below);
    for (size_t i = 0; row_at(table, i); i++) {
        const json_t *row = row_at(table, i);
        const char *path = format("%s/%s", above, text_at(row, "name"));
        REQUIRE(!i || integer_at(row, "total") <= integer_at(row_at(table, i - 1), "total"),
                "%s is out of order", path);
        REQUIRE(json_equal(json_object_get(opens, path), json_object_get(row, "open")),
                "%s opens differently in the figure", path);
        add_to(below.total, path, integer_at(row, "total"));
        if (integer_at(row, "self"))
            add_to(below.self, path, integer_at(row, "self"));
        if (text_at(row, "open"))
            open_all(workspace, flags, text_at(row, "open"), path, &below);
    }
    REQUIRE(json_equal(drawn, below.total), "the figure at '%s' differs from the rows", above);
    json_object_update(sums->total, below.total);
    json_object_update(sums->self, below.self);
}

static void assert_same(const json_t *actual, const json_t *expected) {
    ck_assert_pstr_eq(keep(json_dumps(actual, JSON_SORT_KEYS)),
                      keep(json_dumps(expected, JSON_SORT_KEYS)));
}

TEST_EACH(every_row_of_every_shape_has_the_weight_of_its_stacks, 32) {
    struct profile profile = random_profile((uint64_t)_i, 40, 0, 6);
    struct shape shape = {_i & 1, _i & 2, _i & 4, _i & 8 ? methods[0] : NULL,
                          _i & 16 ? threads[_i % 3] : NULL};
    const char *flags = format("inverted=%d by-thread=%d %s %s %s", shape.is_inverted,
                               shape.is_by_thread, shape.has_classes ? "weight=allocated" : "",
                               shape.focus ? format("focus==%s", shape.focus) : "",
                               shape.thread ? format("thread==%s", shape.thread) : "");
    AUTO_WORKSPACE struct workspace *workspace = import_profile(profile);
    AUTO_SUMS(expected);
    AUTO_SUMS(actual);
    sum_naively(&expected, profile, shape);
    ck_assert_uint_gt(json_object_size(expected.total), 3);
    open_all(workspace, flags, "all", "", &actual);
    assert_same(actual.total, expected.total);
    assert_same(actual.self, expected.self);
}

TEST_EACH(a_method_has_the_self_and_total_of_the_flat_report, 4) {
    AUTO_WORKSPACE struct workspace *workspace =
        import_profile(random_profile((uint64_t)_i, 200, 1, 12));
    json_auto_t *flat = table_of(workspace, "methods");
    ck_assert(row_at(flat, 3) && !row_at(flat, 4));
    for (size_t i = 0; row_at(flat, i); i++) {
        const char *method = text_at(row_at(flat, i), "method");
        json_auto_t *tree = table_of(workspace, format("call-tree=all inverted focus==%s", method));
        ck_assert_str_eq(row_values(row_at(tree, 0), "name self total percent"),
                         row_values(row_at(flat, i), "method self total total_percent"));
    }
}

TEST_EACH(callers_and_callees_are_merged_into_one_flame, 2) {
    struct profile profile = random_profile(7, 100, 1, 8);
    AUTO_WORKSPACE struct workspace *workspace = import_profile(profile);
    AUTO_SUMS(expected);
    sum_naively(&expected, profile, (struct shape){_i, .focus = "Cart.add"});
    json_auto_t *table = table_of(workspace, _i ? "callers==Cart.add" : "callees==Cart.add"),
                *drawn = json_object(), *opens = json_object();
    const json_t *figure = figure_of(table);
    read_figure(figure, "/Cart.add", drawn, opens);
    add_to(drawn, "/Cart.add",
           json_integer_value(json_array_get(json_object_get(figure, "nodes"), 2)));
    assert_same(drawn, expected.total);

    json_auto_t *further = table_of(
        workspace, format("call-tree=%s focus=%s inverted=%s", text_at(opens, "/Cart.add/Job.run"),
                          text_at(figure, "focus"), row_values(figure, "inverted")));
    const char *path = format("/Cart.add/Job.run/%s", text_at(row_at(further, 0), "name"));
    ck_assert_int_eq(integer_at(row_at(further, 0), "total"), integer_at(expected.total, path));
}

/* They have more nodes than one figure holds, so the light ones are reached in several steps. */
TEST(no_cap_is_final_in_stacks_that_are_thousands_deep) {
    enum { DEPTH = 25000 };
    struct profile profile = random_profile(1, 1, DEPTH, 1);
    AUTO_WORKSPACE struct workspace *workspace = import_profile(profile);
    json_auto_t *top = table_of(workspace, "call-tree=all");
    const json_t *opens = json_object_get(figure_of(top), "opens");
    size_t drawn = json_array_size(opens) - 1;
    const char *open = json_string_value(json_array_get(opens, drawn));
    ck_assert_int_eq(integer_at(figure_of(top), "omitted"), DEPTH - drawn);
    ck_assert_uint_lt(strlen(open), 20);

    json_auto_t *rest = table_of(workspace, format("call-tree=%s", open));
    ck_assert_str_eq(text_at(row_at(rest, 0), "name"), profile.stacks[0].frames[drawn]);
    ck_assert_int_eq(integer_at(figure_of(rest), "omitted"), 0);
    ck_assert_uint_eq(json_array_size(json_object_get(figure_of(rest), "opens")),
                      DEPTH - drawn + 1);
    const json_t *trail = json_object_get(figure_of(rest), "trail");
    ck_assert_str_eq(row_values(json_array_get(trail, drawn), "name open"),
                     format("%s|%s", profile.stacks[0].frames[drawn - 1], open));
}

TEST(a_capped_figure_has_the_heaviest_nodes_and_counts_the_rest) {
    struct profile profile = random_profile(2, 2500, 16, 1);
    AUTO_WORKSPACE struct workspace *workspace = import_profile(profile);
    AUTO_SUMS(expected);
    sum_naively(&expected, profile, (struct shape){0});
    json_auto_t *table = table_of(workspace, "call-tree=all"), *drawn = json_object(),
                *opens = json_object();
    read_figure(figure_of(table), "", drawn, opens);
    int64_t lightest_drawn = INT64_MAX, heaviest_left = 0, left = 0;
    const char *path;
    json_t *total;
    json_object_foreach (expected.total, path, total) {
        int64_t weight = json_integer_value(total), found = integer_at(drawn, path);
        REQUIRE(!found || found == weight, "%s has the wrong weight", path);
        left += !found;
        lightest_drawn = found && weight < lightest_drawn ? weight : lightest_drawn;
        heaviest_left = !found && weight > heaviest_left ? weight : heaviest_left;
    }
    ck_assert_int_gt(left, 0);
    ck_assert_int_eq(integer_at(figure_of(table), "omitted"), left);
    ck_assert_int_ge(lightest_drawn, heaviest_left);
}

TEST(a_row_where_sites_end_lists_their_traces) {
    const char *frames[] = {"Job.run"};
    struct stack stacks[] = {{frames, 1, 0, 1, 2}, {frames, 1, 1, 1, 5}, {frames, 1, 0, 0, 1}};
    AUTO_WORKSPACE struct workspace *workspace = import_profile((struct profile){stacks, 3});
    json_auto_t *top = table_of(workspace, "call-tree=all weight=allocated"),
                *below = table_of(workspace, format("call-tree=%s weight=allocated",
                                                    text_at(row_at(top, 0), "open")));
    const char *keys = "kind class method total objects trace traces estimated";
    ck_assert_str_eq(row_values(row_at(top, 0), keys), "method|null|Job.run|64|3|null|null|false");
    ck_assert_str_eq(row_values(row_at(below, 0), keys), "class|Cart|Job.run|56|2|2|2,1|false");
    ck_assert_str_eq(text_at(below, "note"), "Allocated bytes in Job.run: 64 B.");
}

TEST(an_empty_level_says_why) {
    AUTO_WORKSPACE struct workspace *workspace = import_profile(random_profile(3, 20, 2, 3));
    json_auto_t *top = table_of(workspace, "call-tree=all"),
                *waits = table_of(workspace, "call-tree=all weight=waits"),
                *nobody = table_of(workspace, format("call-tree=%s thread=nobody",
                                                     text_at(row_at(top, 0), "open")));
    ASSERT_CONTAINS(text_at(waits, "remark"), "monitor=y");
    ASSERT_CONTAINS(text_at(nobody, "remark"), "passes the filters");
}

static const char *const wrong[][2] = {
    {"call-tree=main", "takes 'all', or a row's 'open'"},
    {"call-tree=0-000000000000", "takes 'all'"},
    {"call-tree=99999999999-000000000000", "takes 'all'"},
    {"call-tree=1-0123456789ab", "has no row 1-0123456789ab"},
    {"call-tree=999999999-0123456789ab", "has no row"},
    {"call-tree=all weight=heavy", "--weight takes samples, time"},
    {"methods inverted", "--inverted applies only to --call-tree"},
    {"allocated-at=1,", "takes a trace's number"},
    {"allocated-at=1,77", "there is no trace 77"},
};

TEST_EACH(a_wrong_question_is_refused, COUNT_OF(wrong)) {
    AUTO_WORKSPACE struct workspace *workspace = import_profile(random_profile(3, 20, 2, 3));
    struct error err = {0};
    ck_assert_ptr_null(try_table(workspace, wrong[_i][0], &err));
    ASSERT_CONTAINS(err.message, wrong[_i][1]);
}
