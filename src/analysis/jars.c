#include "analysis/jars.h"

struct share jar_of_class(struct objects *objects, const struct object_class *cls) {
    const struct origin *origin = origin_of(objects, cls);
    bool is_of_jdk = !cls->loader_id || (origin && origin->is_module);
    return (struct share){is_of_jdk ? JAR_OF_JDK
                          : origin  ? JAR_NAMED
                                    : JAR_UNKNOWN,
                          NULL, origin && !is_of_jdk ? origin->name : NULL};
}

static uint32_t add_class(struct objects *objects, struct object_class *cls, struct tally *tally) {
    struct share *share = tally_add(objects, tally, jar_of_class(objects, cls), 0);
    share->objects += cls->objects - 1;
    share->more[MORE_CLASSES] += !cls->is_array;
    share->more[MORE_SHALLOW_BYTES] += cls->bytes;
    share->example |= is_application(objects, cls);
    return objects_ok(objects) ? (uint32_t)(share - tally->shares.items) : 0;
}

struct visit {
    struct span children;
    uint32_t jar;
};

/* Depth first through the dominator tree. An object counts unless one of its jar is above it. */
static void sum_retained(struct objects *objects, const uint32_t *jar_by_class,
                         struct tally *tally) {
    AUTO_BIG uint32_t *above = big_new(tally->shares.count + 1, sizeof *above, &objects->error);
    VEC(struct visit) stack = {0};
    (void)PUSH(objects, stack,
               (struct visit){list_of(objects, COLUMN_DOMINATED_START, NO_NODE),
                              (uint32_t)tally->shares.count});
    while (stack.count && stack.count <= objects->nodes && objects_ok(objects)) {
        uint32_t node;
        if (!next_node(objects, COLUMN_DOMINATED, &stack.items[stack.count - 1].children, &node)) {
            above[stack.items[--stack.count].jar]--;
            continue;
        }
        const struct object_class *described = class_described_by(objects, node),
                                  *cls = described ? described : class_of(objects, node);
        uint32_t jar = cls->is_listed ? jar_by_class[cls->index] : (uint32_t)tally->shares.count;
        if (!above[jar]++ && cls->is_listed)
            tally->shares.items[jar].bytes += retained_by(objects, node);
        (void)PUSH(objects, stack,
                   (struct visit){list_of(objects, COLUMN_DOMINATED_START, node), jar});
    }
    VEC_FREE(stack);
}

void find_jars(struct analysis *analysis, struct tally *tally) {
    struct objects *objects = analysis->objects;
    AUTO_BIG uint32_t *jar_by_class =
        big_new(objects->class_count, sizeof *jar_by_class, &objects->error);
    for (uint32_t i = 0; i < objects->class_count && objects_ok(objects); i++)
        if (objects->classes[i].is_listed)
            jar_by_class[i] = add_class(objects, &objects->classes[i], tally);
    if (objects_ok(objects))
        sum_retained(objects, jar_by_class, tally);
    tally_sort_by_bytes(tally);
}
