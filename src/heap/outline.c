#include "heap/outline.h"

enum {
    MAX_PERIOD = 8, /* of a chain that runs through several classes */
    SHOWN_PERIODS = 3,
    SHORTCUT_BITS = 10,
    SHORTCUTS = 1 << SHORTCUT_BITS,
};

/* A node, and how its dominator holds it. */
struct member {
    uint32_t node, dominator;
    uint16_t via;
};

/* A node on the way from the roots to where the tour is, and the row for what it retains. */
struct open_node {
    uint32_t node, row;
};

/* Where the last node went that had this class, and this edge from this row. */
struct shortcut {
    uint32_t parent, cls, row;
    uint32_t via_plus_one;  /* 0 in an empty one */
    uint64_t most_retained; /* by a member of the row, or less */
};

struct builder {
    struct shortcut shortcuts[SHORTCUTS];
    struct outline *outline;
    const struct heap *heap;
    struct map groups;
    const uint32_t *namesake; /* by class: the one that stands for it while rows are built */
    uint64_t single_bytes;
    struct error *err;
};

/* Of the name and the fields that a class declares. */
static uint64_t hash_declaration(const struct classes *classes, const struct heap_class *cls,
                                 struct error *err) {
    uint64_t hash = hash_add_text(cls->element_type, cls->name);
    for (uint32_t i = 0; i < cls->record.field_count; i++) {
        AUTO_FREE char *name =
            catalog_text(classes->catalog, class_fields(classes, cls)[i].name_id, err);
        hash = hash_add_text(hash, name ? name : "");
    }
    return hash;
}

/* Leaked loaders each define their own copy of a class, which would scatter the leak over as many
 * rows. Copies count as one class if their slots name the same fields. */
static bool find_namesakes(const struct classes *classes, uint32_t *namesake, struct error *err) {
    CLEANUP(map_free) struct map first = {0};
    AUTO_BIG uint64_t *declared = NULL;
    if (!BIG_NEW(declared, classes->all.count, err))
        return false;
    for (size_t i = 0; i < classes->all.count; i++)
        declared[i] = hash_declaration(classes, &classes->all.items[i], err);
    for (uint32_t i = 0; i < classes->all.count; i++) {
        uint64_t hash = i == classes->class_class; /* it is told by its index, so it has no copy */
        for (uint32_t owner = i; owner != NO_CLASS; owner = classes->all.items[owner].super)
            hash = hash_add(hash, declared[owner]);
        if (map_get(&first, hash) == MAP_MISSING && !map_put(&first, hash, i, err))
            return false;
        namesake[i] = map_get(&first, hash);
    }
    return !error_is_set(err);
}

static bool same_step(const struct outline_row *a, const struct outline_row *b) {
    return a->cls == b->cls && a->via == b->via;
}

/* If the path down to `row` has gone round the same steps several times, and starts again: how many
 * steps those are. Or else 0. */
static uint8_t period_of(const struct outline *outline, const struct outline_row *row) {
    const struct outline_row *path[MAX_PERIOD * SHOWN_PERIODS + 1] = {row};
    size_t length = 1;
    for (; length < COUNT_OF(path) && path[length - 1]->parent; length++)
        path[length] = &outline->rows.items[path[length - 1]->parent];
    for (size_t period = 1; period * SHOWN_PERIODS < length; period++) {
        size_t i = 0;
        while (i <= period * (SHOWN_PERIODS - 1) && same_step(path[i], path[i + period]))
            i++;
        if (i > period * (SHOWN_PERIODS - 1))
            return (uint8_t)period;
    }
    return 0;
}

uint32_t outline_add_row(struct outline *outline, struct outline_row row, struct error *err) {
    row.depth = (uint8_t)(outline->rows.items[row.parent].depth + 1);
    row.period = period_of(outline, &row);
    return VEC_PUSH(outline->rows, err, row) ? (uint32_t)outline->rows.count - 1 : 0;
}

/* Returns a row's index, or 0 on failure. */
static uint32_t group_row(struct builder *builder, struct outline_row wanted) {
    /* The three parts need more than 64 bits, so a key that is taken is passed over. */
    uint64_t key = (uint64_t)wanted.parent << 32 ^ (uint64_t)wanted.cls << 16 ^ wanted.via;
    for (uint32_t index; (index = map_get(&builder->groups, key)) != MAP_MISSING; key++) {
        const struct outline_row *row = &builder->outline->rows.items[index];
        if (row->parent == wanted.parent && same_step(row, &wanted))
            return index;
    }
    uint32_t index = outline_add_row(builder->outline, wanted, builder->err);
    return index && map_put(&builder->groups, key, index, builder->err) ? index : 0;
}

static bool is_group_of_classes(const struct heap *heap, const struct outline_row *row) {
    return row->cls == heap->classes.class_class && !row->single;
}

/* A slot names the same field for all of a row's members only if they are instances, or if it is
 * one that every class object has. */
static uint16_t shared_via(const struct heap *heap, const struct outline_row *parent,
                           struct member member) {
    uint16_t via = member.via;
    if (via > VIA_FAR_SLOT)
        return via;
    if (heap->classes.all.items[parent->cls].element_type)
        return VIA_ELEMENT;
    if (!is_group_of_classes(heap, parent))
        return via;
    return via < SLOT_FIRST_STATIC && node_described_class(heap, member.dominator) ? via
                                                                                   : VIA_STATIC;
}

bool outline_is_in_chain(const struct outline *outline, const struct outline_row *head,
                         uint32_t cls) {
    const struct outline_row *row = head;
    for (int step = 0; step < head->period; step++, row = &outline->rows.items[row->parent])
        if (row->cls == cls)
            return true;
    return false;
}

/* Below the head of a chain, a slot names a field only if its holder is of the head's class. */
static uint16_t via_below(const struct builder *builder, const struct outline_row *parent,
                          struct member member) {
    const struct heap *heap = builder->heap;
    bool is_nested = parent->period && member.via <= VIA_FAR_SLOT &&
                     (parent->cls == heap->classes.class_class ||
                      builder->namesake[node_class_index(heap, member.dominator)] != parent->cls);
    return is_nested ? VIA_NESTED : shared_via(heap, parent, member);
}

/* Returns the row that what the node retains goes below. */
static uint32_t place(struct builder *builder, struct member member, uint32_t parent_index) {
    const struct heap *heap = builder->heap;
    uint32_t node = member.node;
    struct outline_row *parent = &builder->outline->rows.items[parent_index];
    uint32_t cls = builder->namesake[node_class_index(heap, node)];
    uint64_t retained = node_retained_bytes(heap, node);
    if (parent->depth == MAX_OUTLINE_DEPTH ||
        (cls == parent->cls && (parent->period || cls != heap->classes.class_class))) {
        parent->folded++;
        parent->bytes += node_bytes(heap, node);
        return parent_index;
    }
    bool is_link = outline_is_in_chain(builder->outline, parent, cls);
    struct outline_row wanted = {.parent = parent_index,
                                 .cls = cls,
                                 .node = node,
                                 .single = !is_link && retained >= builder->single_bytes};
    if (parent_index)
        wanted.via = is_link ? VIA_LINK : via_below(builder, parent, member);
    uint32_t index = wanted.single ? outline_add_row(builder->outline, wanted, builder->err)
                                   : group_row(builder, wanted);
    struct outline_row *row = &builder->outline->rows.items[index];
    row->objects++;
    row->bytes += node_bytes(heap, node);
    row->retained_bytes += is_link ? node_bytes(heap, node) : retained;
    if (retained > node_retained_bytes(heap, row->node))
        row->node = node;
    return is_link && index ? parent_index : index;
}

/* In a chain, or below classes, the row also depends on the very dominator. */
static bool is_plain(const struct builder *builder, uint32_t parent_index, uint32_t index) {
    const struct outline_row *rows = builder->outline->rows.items;
    return index && index != parent_index && !rows[index].single && !rows[parent_index].period &&
           !is_group_of_classes(builder->heap, &rows[parent_index]);
}

static ALWAYS_INLINE uint32_t place_quickly(struct builder *builder, struct member member,
                                            uint32_t parent_index) {
    const struct heap *heap = builder->heap;
    uint32_t cls = node_class_index(heap, member.node);
    uint64_t retained = node_retained_bytes(heap, member.node);
    uint32_t hash = (parent_index * 0x9E3779B1U + (cls << 8) + member.via) * 0x85EBCA6BU;
    struct shortcut *known = &builder->shortcuts[hash >> (32 - SHORTCUT_BITS)];
    if (known->parent == parent_index && known->cls == cls &&
        known->via_plus_one == member.via + 1U && retained <= known->most_retained) {
        struct outline_row *row = &builder->outline->rows.items[known->row];
        row->objects++;
        row->bytes += node_bytes(heap, member.node);
        row->retained_bytes += retained;
        return known->row;
    }
    uint32_t index = place(builder, member, parent_index);
    if (is_plain(builder, parent_index, index))
        *known =
            (struct shortcut){parent_index, cls, index, member.via + 1U,
                              node_retained_bytes(heap, builder->outline->rows.items[index].node)};
    return index;
}

/* A dominator's own reference to an object is also the last step of a shortest path to it. */
static ALWAYS_INLINE bool place_step(struct builder *builder, struct tour_step step,
                                     struct open_node *open) {
    const struct heap *heap = builder->heap;
    struct open_node above = open[step.depth - 1];
    if (step.is_join) {
        uint32_t join = joins_number(&heap->joins, step.node);
        above = open[heap->join_depths[join].depth];
        step.via = heap->join_paths.items[join].holder == above.node
                       ? heap->join_paths.items[join].via
                       : VIA_SEVERAL;
    }
    uint32_t row =
        place_quickly(builder, (struct member){step.node, above.node, step.via}, above.row);
    open[step.depth] = (struct open_node){step.node, row};
    return row != 0;
}

static bool follow_tour(struct builder *builder) {
    const struct heap *heap = builder->heap;
    struct tour_reader reader = {&heap->tour};
    VEC(struct open_node) open = {0};
    bool ok = true;
    while (ok && tour_read(&reader)) {
        ok = VEC_RESERVE(open, (size_t)reader.steps[0].depth + TOUR_BATCH, builder->err);
        for (const struct tour_step *step = reader.steps; ok && step < reader.steps + reader.count;
             step++) {
            PREFETCH(&heap->table.all.items[step[TOUR_AHEAD].node]);
            PREFETCH(&heap->retained_low[step[TOUR_AHEAD].node]);
            prefetch_join(heap, step);
            ok = place_step(builder, *step, open.items);
        }
        progress_tick(heap->progress, reader.done);
    }
    VEC_FREE(open);
    return ok;
}

bool outline_build(struct outline *outline, const struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Grouping the tree", PROGRESS_OBJECTS, heap->tour.count);
    AUTO_BIG uint32_t *namesake = NULL;
    if (!BIG_NEW(namesake, heap->classes.all.count, err) ||
        !find_namesakes(&heap->classes, namesake, err))
        return false;
    struct builder builder = {.outline = outline,
                              .heap = heap,
                              .namesake = namesake,
                              .single_bytes = node_retained_bytes(heap, NO_NODE) / SINGLE_SHARE + 1,
                              .err = err};
    bool ok = VEC_PUSH(outline->rows, err, (struct outline_row){.cls = NO_CLASS}) &&
              follow_tour(&builder);
    map_free(&builder.groups);
    for (size_t i = 1; ok && i < outline->rows.count; i++)
        outline->rows.items[i].cls = node_class_index(heap, outline->rows.items[i].node);
    return ok;
}

void outline_free(struct outline *outline) {
    VEC_FREE(outline->rows);
}

const char *outline_fixed_name(uint16_t via, bool in_class_object) {
    switch (via) {
    case VIA_LOCAL:
        return "<local>";
    case VIA_DEFINED:
        return "<defined>";
    case VIA_VALUES:
        return "<class values>";
    case VIA_CLASS:
        return "<class>";
    case VIA_ELEMENT:
        return "[]";
    case VIA_STATIC:
        return "<static>";
    case VIA_NESTED:
        return "<nested>";
    case VIA_LINK:
        return "<link>";
    case VIA_SEVERAL:
        return "<shared>";
    default:
        return in_class_object && via < SLOT_FIRST_STATIC ? class_slot_name(via) : NULL;
    }
}

char *outline_field_name(const struct outline *outline, const struct heap *heap,
                         const struct outline_row *row, struct error *err) {
    if (!row->parent || row->via == VIA_FAR_SLOT)
        return NULL;
    const struct classes *classes = &heap->classes;
    const struct outline_row *parent = &outline->rows.items[row->parent];
    const struct heap_class *described = node_described_class(heap, parent->node);
    const char *fixed =
        outline_fixed_name(row->via, described || is_group_of_classes(heap, parent));
    if (fixed)
        return allocate_text(err, "%s", fixed);
    const struct field *field = NULL;
    if (!described)
        field = class_field_in_slot(classes, &classes->all.items[parent->cls], row->via);
    else if ((uint32_t)row->via - SLOT_FIRST_STATIC < described->record.static_count)
        field = &class_statics(classes, described)[row->via - SLOT_FIRST_STATIC];
    return field ? catalog_text(classes->catalog, field->name_id, err) : NULL;
}
