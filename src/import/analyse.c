#include "import/analyse.h"

#include "heap/invert.h"

struct analysis {
    struct heap *heap;
    struct chunk_writer *writer;
    const atomic_bool *cancelled;
    struct task_group tasks;
};

/* A macro, because the arrays differ in type. */
#define STORE_ARRAY(analysis, column, array, count)                                                \
    do {                                                                                           \
        struct int_stream *stream = chunk_writer_stream((analysis)->writer, column);               \
        for (size_t i = 0; i < (count); i++)                                                       \
            int_stream_push(stream, (array)[i]);                                                   \
        chunk_writer_close((analysis)->writer, column);                                            \
    } while (0)

/* `starts` is followed by the column of the lists' items. */
static bool store_inverse(struct analysis *analysis, enum column_id starts, const uint32_t *keys,
                          uint64_t item_count, uint64_t key_count, struct error *err) {
    struct inversion inversion = {keys, item_count, key_count,
                                  .starts = chunk_writer_stream(analysis->writer, starts),
                                  .items = chunk_writer_stream(analysis->writer, starts + 1)};
    bool ok = invert(&inversion, err);
    chunk_writer_close(analysis->writer, starts);
    chunk_writer_close(analysis->writer, starts + 1);
    return ok;
}

static bool store_reference_starts(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    struct int_stream *starts = chunk_writer_stream(analysis->writer, COLUMN_REFERENCE_START);
    for (size_t node = 0; node <= analysis->heap->nodes; node++)
        int_stream_push(starts, edges_start(analysis->heap, node));
    chunk_writer_close(analysis->writer, COLUMN_REFERENCE_START);
    return true;
}

static bool store_id_index(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    const struct id_index *index = &analysis->heap->index;
    struct int_stream *ids = chunk_writer_stream(analysis->writer, COLUMN_SORTED_ID);
    struct id_walk walk = {0};
    for (uint32_t rank = 0; rank < index->count; rank++)
        int_stream_push(ids, id_index_next(index, &walk));
    chunk_writer_close(analysis->writer, COLUMN_SORTED_ID);
    STORE_ARRAY(analysis, COLUMN_SORTED_NODE, index->node_by_rank, index->count);
    return true;
}

static bool store_referrers(void *arg, struct error *err) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    return store_inverse(analysis, COLUMN_REFERRER_START, heap->targets, heap->reference_count,
                         heap->nodes, err);
}

static bool store_targets(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    STORE_ARRAY(analysis, COLUMN_REFERENCE_TARGET, heap->targets, heap->reference_count);
    return true;
}

static bool store_classes_and_sizes(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    STORE_ARRAY(analysis, COLUMN_CLASS, heap->class_of.items, heap->nodes);
    STORE_ARRAY(analysis, COLUMN_SIZE, heap->size.items, heap->nodes);
    return true;
}

static bool store_instances(void *arg, struct error *err) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    return store_inverse(analysis, COLUMN_INSTANCE_START, heap->class_of.items, heap->nodes,
                         heap->classes.all.count, err);
}

static bool store_paths(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    STORE_ARRAY(analysis, COLUMN_REACHABILITY, heap->reachability, heap->nodes);
    STORE_ARRAY(analysis, COLUMN_PATH_PARENT, heap->path_parent, heap->nodes);
    return true;
}

static bool store_dominators(void *arg, struct error *err) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    STORE_ARRAY(analysis, COLUMN_DOMINATOR, heap->dominator, heap->nodes);
    return store_inverse(analysis, COLUMN_DOMINATED_START, heap->dominator, heap->nodes,
                         heap->nodes, err);
}

static bool store_retained(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    STORE_ARRAY(analysis, COLUMN_RETAINED, analysis->heap->retained, analysis->heap->nodes);
    return true;
}

static bool total(void *arg, struct error *err) {
    return heap_total(((struct analysis *)arg)->heap, err);
}

static bool start(struct analysis *analysis, task_fn *task) {
    return pool_submit(analysis->heap->pool, &analysis->tasks, task, analysis);
}

/* Waits for the tasks even if the stage beside them has failed. Here an import is cancelled. */
static bool join(struct analysis *analysis, bool stage_ok, struct error *err) {
    return pool_wait(analysis->heap->pool, &analysis->tasks, err) &&
           chunk_writer_wait(analysis->writer, err) && stage_ok &&
           not_cancelled(analysis->cancelled, err);
}

static bool build_graph(struct analysis *analysis, struct error *err) {
    struct heap *heap = analysis->heap;
    bool ok = start(analysis, store_reference_starts) && heap_index(heap, err) &&
              start(analysis, store_id_index) && heap_size(heap, err) && heap_link(heap, err);
    ok = join(analysis, ok, err);
    id_index_free(&heap->index);
    return ok;
}

static bool build_dominators(struct analysis *analysis, struct error *err) {
    struct heap *heap = analysis->heap;
    bool ok = start(analysis, store_referrers) && start(analysis, store_targets) &&
              start(analysis, store_classes_and_sizes) && heap_reach(heap, err);
    struct spanning_tree *tree = ok ? heap_span(heap, err) : NULL;
    if (!join(analysis, tree != NULL, err)) {
        spanning_tree_free(tree);
        return false;
    }
    BIG_FREE(heap->targets);
    VEC_FREE(heap->edge_starts);
    start(analysis, store_instances); /* first, while there is room for it */
    start(analysis, store_paths);
    ok = join(analysis, heap_dominate(heap, tree, err), err);
    BIG_FREE(heap->path_parent);
    return ok;
}

static bool sum_up(struct analysis *analysis, struct outline *outline, struct error *err) {
    struct heap *heap = analysis->heap;
    bool ok = start(analysis, store_dominators) && heap_retain(heap, err) &&
              start(analysis, total) && start(analysis, store_retained) &&
              outline_build(outline, heap, err);
    return join(analysis, ok, err);
}

struct heap_streams analysis_streams(struct chunk_writer *writer) {
    return (struct heap_streams){.ids = chunk_writer_stream(writer, COLUMN_ID),
                                 .offsets = chunk_writer_stream(writer, COLUMN_OFFSET),
                                 .traces = chunk_writer_stream(writer, COLUMN_TRACE),
                                 .slots = chunk_writer_stream(writer, COLUMN_REFERENCE_SLOT)};
}

bool analyse_heap(struct heap *heap, struct chunk_writer *writer, const atomic_bool *cancelled,
                  struct outline *outline, struct error *err) {
    if (!heap_finish_reading(heap, err))
        return false;
    chunk_writer_close(writer, COLUMN_ID);
    chunk_writer_close(writer, COLUMN_OFFSET);
    chunk_writer_close(writer, COLUMN_TRACE);
    chunk_writer_close(writer, COLUMN_REFERENCE_SLOT);
    struct analysis analysis = {.heap = heap, .writer = writer, .cancelled = cancelled};
    return build_graph(&analysis, err) && build_dominators(&analysis, err) &&
           sum_up(&analysis, outline, err);
}
