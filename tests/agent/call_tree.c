/* Random calls, against totals that are kept the naive way, with a stack. */
#include "agent/profile/call_tree.h"

#include "agent/recording.h"

enum { METHODS = 12, MAX_DEPTH = 60, PROBE_NS = 5 };

struct model {
    struct recording *recording;
    struct call_tree tree;
    u32_vec active;
    uint32_t stack[MAX_DEPTH], depth;
    uint64_t now, calls[METHODS], self[METHODS], total[METHODS];
};

static struct profile *described;

static struct call_method describe(uint32_t method) {
    struct frame_names names = {"App", format("m%02u", method), "()V", "App.java"};
    return (struct call_method){profile_frame(described, names, LINE_UNKNOWN), method};
}

static void collect(struct model *model) {
    described = &model->recording->profile;
    call_tree_add_to(&model->tree,
                     &(struct call_target){described, NOT_RECORDED, describe, &model->active});
    call_tree_clear(&model->tree);
    ck_assert_uint_eq(model->tree.count, model->depth + 1);
}

static void spend(struct model *model, uint64_t ns) {
    call_tree_advance(&model->tree, model->now += ns + PROBE_NS, PROBE_NS);
    bool seen[METHODS] = {0};
    for (uint32_t i = 0; i < model->depth; seen[model->stack[i++]] = true)
        model->total[model->stack[i]] += seen[model->stack[i]] ? 0 : ns;
    if (model->depth)
        model->self[model->stack[model->depth - 1]] += ns;
}

static void step(struct model *model, uint64_t *random) {
    spend(model, random_below(random, 1000));
    if (model->depth == 0 || (model->depth < MAX_DEPTH && random_below(random, 100) < 60)) {
        uint32_t method = model->stack[model->depth++] = random_below(random, METHODS);
        model->calls[method]++;
        REQUIRE(call_tree_enter(&model->tree, method), "out of memory");
        return;
    }
    uint32_t left =
        random_below(random, 50) ? model->depth : 1 + random_below(random, model->depth);
    call_tree_leave(&model->tree, left);
    model->depth = left - 1;
}

static const char *const options[] = {"depth=512", "depth=1", "depth=3,format=a", "maxsize=1"};

TEST_EACH(calls_and_times_survive_short_stacks_and_a_full_profile, COUNT_OF(options)) {
    AUTO_RECORDING struct recording *recording = recording_new(format("cpu=times,%s", options[_i]));
    struct model model = {recording};
    uint64_t random = _i;
    for (int i = 1; i <= 20000; i++) {
        step(&model, &random);
        if (i % 2500 == 0) {
            collect(&model);
            flush_recording(recording);
        }
    }
    ck_assert(_i != 3 || recording->profile.shortened_stacks > 0);
    AUTO_DB sqlite3 *db = import_recording(recording);
    for (uint32_t i = 0; i < METHODS; i++)
        ASSERT_ROWS(db,
                    format("SELECT sum(calls), sum(self_ns), sum(total_ns) FROM timing JOIN stack"
                           " USING (trace_serial) WHERE depth = 0 AND method = 'App.m%02u'",
                           i),
                    format("%" PRIu64 "|%" PRIu64 "|%" PRIu64, model.calls[i], model.self[i],
                           model.total[i]));
    call_tree_free(&model.tree);
    VEC_FREE(model.active);
}
