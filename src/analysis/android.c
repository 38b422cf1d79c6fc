#include "analysis/surveys.h"

static const char *heap_at(const struct tables *tables, uint64_t offset) {
    size_t low = 0, high = tables->heaps.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tables->heaps.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low && tables->heaps.items[low - 1].name ? tables->heaps.items[low - 1].name : "default";
}

static void add_heaps(struct analysis *analysis, struct tally *tally) {
    struct objects *objects = analysis->objects;
    read_android_heaps(&analysis->tables);
    for (uint32_t node = 1;
         analysis->tables.heaps.count && node < objects->nodes && objects_ok(objects); node++) {
        const char *heap = heap_at(&analysis->tables, stored(objects, COLUMN_OFFSET, node));
        tally_add(objects, tally, (struct share){ANDROID_HEAP, NULL, heap},
                  bytes_of(objects, node));
    }
}

static void add_screen(struct objects *objects, struct tally *tally, enum android_kind kind,
                       uint32_t node) {
    if (strength_of(objects, node) == REACH_STRONG)
        (void)PUSH(objects, tally->shares,
                   (struct share){kind, NULL, class_of(objects, node)->name, 1,
                                  retained_by(objects, node), .example = node});
}

/* One that was never attached has no manager either, but has not been used. */
static bool is_detached(struct objects *objects, uint32_t fragment) {
    return !role_node(objects, fragment, ROLE_FRAGMENT, FIELD_MANAGER) &&
           integer_or(role_value(objects, fragment, ROLE_FRAGMENT, FIELD_USED), 1);
}

void find_android(struct analysis *analysis, struct tally *tally) {
    const uint64_t size_bits = 0xFFFFFFFFFE; /* the lowest says how the memory was allocated */
    struct objects *objects = analysis->objects;
    add_heaps(analysis, tally);
    FOR_EACH_INSTANCE (node, objects, ROLE_ACTIVITY)
        if (role_value(objects, node, ROLE_ACTIVITY, FIELD_DESTROYED).bits)
            add_screen(objects, tally, LEAKED_ACTIVITY, node);
    FOR_EACH_INSTANCE (node, objects, ROLE_FRAGMENT)
        if (is_detached(objects, node))
            add_screen(objects, tally, LEAKED_FRAGMENT, node);
    FOR_EACH_INSTANCE (node, objects, ROLE_NATIVE_CLEANER) {
        uint32_t owner = role_node(objects, node, ROLE_NATIVE_CLEANER, FIELD_OWNER);
        struct value size = role_value(objects, node, ROLE_NATIVE_CLEANER, FIELD_SIZE);
        if (owner && size.type == TYPE_LONG)
            tally_add(objects, tally,
                      (struct share){NATIVE_SIZE, NULL, class_of(objects, owner)->name},
                      size.bits & size_bits);
    }
    tally_sort_by_bytes(tally);
}
