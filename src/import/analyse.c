#include "import/analyse.h"

#include "heap/invert.h"

struct analysis {
    struct heap *heap;
    struct chunk_writer *writer;
    const struct import_options *options;
    struct task_group tasks;
};

/* Stores `value` for each `i` up to `count`. */
#define STORE_COLUMN(analysis, column, i, count, value)                                            \
    do {                                                                                           \
        struct int_stream *stream = chunk_writer_stream((analysis)->writer, column);               \
        INT_STREAM_FILL(stream, i, count, value)                                                   \
        chunk_writer_close((analysis)->writer, column);                                            \
    } while (0)

/* `starts` is followed by the column of the lists' items. */
static bool store_inverse(struct analysis *analysis, enum column_id starts,
                          struct inversion inversion, struct error *err) {
    inversion.starts = chunk_writer_stream(analysis->writer, starts);
    inversion.items = chunk_writer_stream(analysis->writer, starts + 1);
    bool ok = invert(&inversion, analysis->heap->pool, err);
    chunk_writer_close(analysis->writer, starts);
    chunk_writer_close(analysis->writer, starts + 1);
    return ok;
}

static bool resolve(void *arg, struct error *err) {
    return heap_resolve(((struct analysis *)arg)->heap, err);
}

static bool store_ids(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    struct packed_reader ids = {&analysis->heap->ids};
    STORE_COLUMN(analysis, COLUMN_ID, node, analysis->heap->nodes, packed_next(&ids));
    return true;
}

static bool store_id_index(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    const struct id_index *index = &analysis->heap->index;
    struct id_walk walk = {0};
    STORE_COLUMN(analysis, COLUMN_SORTED_ID, rank, index->count, id_index_next(index, &walk));
    STORE_COLUMN(analysis, COLUMN_SORTED_NODE, rank, index->count, index->node_by_rank[rank]);
    return true;
}

static bool store_referrers(void *arg, struct error *err) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    return store_inverse(analysis, COLUMN_REFERRER_START,
                         (struct inversion){heap->targets, 1, heap->reference_count, heap->nodes},
                         err);
}

static bool store_references(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    STORE_COLUMN(analysis, COLUMN_REFERENCE_TARGET, i, heap->reference_count, heap->targets[i]);
    STORE_COLUMN(analysis, COLUMN_REFERENCE_START, node, heap->nodes + 1, edges_start(heap, node));
    return true;
}

static bool store_reachability(void *arg, struct error *err) {
    struct analysis *analysis = arg;
    struct heap *heap = analysis->heap;
    STORE_COLUMN(analysis, COLUMN_REACHABILITY, node, heap->nodes, heap->reachability[node]);
    bool ok = heap_count(heap, err);
    BIG_FREE(heap->reachability);
    return ok;
}

static bool store_classes_and_sizes(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    STORE_COLUMN(analysis, COLUMN_CLASS, node, heap->nodes, node_class_index(heap, node));
    STORE_COLUMN(analysis, COLUMN_SIZE, node, heap->nodes, nodes_size(&heap->table, node));
    return true;
}

static bool store_instances(void *arg, struct error *err) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    struct inversion by_class = {&heap->table.all.items->cls,
                                 sizeof(struct node) / sizeof(uint32_t), heap->nodes,
                                 heap->classes.all.count};
    return store_inverse(analysis, COLUMN_INSTANCE_START, by_class, err);
}

static bool store_dominated(void *arg, struct error *err) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    return store_inverse(analysis, COLUMN_DOMINATED_START,
                         (struct inversion){heap->dominator, 1, heap->nodes, heap->nodes}, err);
}

static bool store_holders(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    STORE_COLUMN(analysis, COLUMN_PATH_PARENT, node, heap->nodes, node_path_parent(heap, node));
    STORE_COLUMN(analysis, COLUMN_DOMINATOR, node, heap->nodes, heap->dominator[node]);
    return true;
}

static bool store_retained(void *arg, struct error *err UNUSED) {
    struct analysis *analysis = arg;
    const struct heap *heap = analysis->heap;
    STORE_COLUMN(analysis, COLUMN_RETAINED, node, heap->nodes, node_retained_bytes(heap, node));
    return true;
}

static bool start(struct analysis *analysis, task_fn *task) {
    return pool_submit(analysis->heap->pool, &analysis->tasks, task, analysis);
}

/* Ends a stage. Waits for the tasks even if the work beside them has failed. Here an import is
 * cancelled. */
static bool join(struct analysis *analysis, bool stage_ok, struct error *err) {
    return pool_wait(analysis->heap->pool, &analysis->tasks, err) && stage_ok &&
           not_cancelled(analysis->options->cancelled, err);
}

static bool link_graph(struct analysis *analysis, struct error *err) {
    struct heap *heap = analysis->heap;
    stages_next(analysis->options->stages, "link");
    bool ok = start(analysis, store_ids) && heap_index(heap, err) && start(analysis, resolve) &&
              start(analysis, store_id_index) && heap_size(heap, err);
    ok = join(analysis, ok, err) && heap_link(heap, err);
    id_index_free(&heap->index);
    packed_free(&heap->ids);
    return ok;
}

static bool find_paths(struct analysis *analysis, struct error *err) {
    stages_next(analysis->options->stages, "paths");
    return join(analysis, start(analysis, store_referrers) && heap_reach(analysis->heap, err), err);
}

static bool find_dominators(struct analysis *analysis, struct error *err) {
    struct heap *heap = analysis->heap;
    stages_next(analysis->options->stages, "walk");
    struct spanning_tree *tree = start(analysis, store_references) ? heap_span(heap, err) : NULL;
    if (!join(analysis, tree != NULL, err)) {
        spanning_tree_free(tree);
        return false;
    }
    BIG_FREE(heap->targets);
    stages_next(analysis->options->stages, "dominators");
    start(analysis, store_reachability);
    start(analysis, store_instances);
    start(analysis, store_classes_and_sizes);
    return join(analysis, heap_dominate(heap, tree, err) && heap_retain(heap, err), err);
}

static bool group_tree(struct analysis *analysis, struct outline *outline, struct error *err) {
    stages_next(analysis->options->stages, "outline");
    bool ok = start(analysis, store_dominated) && start(analysis, store_holders) &&
              start(analysis, store_retained) && outline_build(outline, analysis->heap, err);
    return join(analysis, ok, err);
}

struct heap_streams analysis_streams(struct chunk_writer *writer) {
    return (struct heap_streams){.offsets = chunk_writer_stream(writer, COLUMN_OFFSET),
                                 .traces = chunk_writer_stream(writer, COLUMN_TRACE),
                                 .slots = chunk_writer_stream(writer, COLUMN_REFERENCE_SLOT)};
}

bool analyse_heap(struct heap *heap, struct chunk_writer *writer,
                  const struct import_options *options, struct outline *outline,
                  struct error *err) {
    if (!heap_finish_reading(heap, err))
        return false;
    chunk_writer_close(writer, COLUMN_OFFSET);
    chunk_writer_close(writer, COLUMN_TRACE);
    chunk_writer_close(writer, COLUMN_REFERENCE_SLOT);
    struct analysis analysis = {.heap = heap, .writer = writer, .options = options};
    return link_graph(&analysis, err) && find_paths(&analysis, err) &&
           find_dominators(&analysis, err) && group_tree(&analysis, outline, err);
}
