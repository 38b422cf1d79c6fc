#include "heap/mat.h"

/* Bit n of the result: some object's id is n times the alignment. */
static uint64_t low_ids_in_use(const struct heap *heap, unsigned alignment) {
    uint64_t used = 1;
    struct packed_reader ids = {&heap->ids};
    for (size_t i = 0; i < heap->nodes + heap->classes.all.count; i++) {
        uint64_t id = i < heap->nodes ? packed_next(&ids)
                                      : heap->classes.all.items[i - heap->nodes].record.id;
        if (id < 64 * (uint64_t)alignment && id % alignment == 0)
            used |= (uint64_t)1 << id / alignment;
    }
    return used;
}

bool mat_invent_classes(struct heap *heap, struct error *err) {
    struct classes *classes = &heap->classes;
    struct heap_class *all = classes->all.items;
    AUTO_BIG bool *in_use = NULL;
    if (!BIG_NEW(in_use, classes->all.count, err))
        return false;
    in_use[classes->class_class] = true;
    for (size_t node = 1; node < heap->nodes; node++)
        in_use[node_class(heap, node)->shown_as] = true;
    for (size_t i = 0; i < classes->all.count; i++)
        if (all[i].super != NO_CLASS)
            in_use[all[i].super] = true;

    unsigned alignment = evidence_alignment(&heap->evidence);
    uint64_t used = low_ids_in_use(heap, alignment);
    uint32_t object = classes_find(classes, "java.lang.Object");
    for (uint32_t i = 0; i < classes->all.count; i++) {
        if (!in_use[i] || all[i].dumped || (!all[i].record.id && used == UINT64_MAX))
            continue;
        if (!all[i].record.id) {
            all[i].record.id = (uint64_t)__builtin_ctzll(~used) * alignment;
            used |= used + 1;
        }
        all[i].dumped = true;
        if (object != NO_CLASS && object != i && all[object].super == NO_CLASS) {
            all[i].super = object;
            all[i].record.super_id = all[object].record.id;
        }
    }
    return true;
}
