#include "heap/census.h"

/* The layout is known only at the end, and padding depends on each array's length. But it repeats
 * with the length, so counting the lengths modulo the widest alignment gives exact sums. */
enum { PERIOD = 256 };

struct class_tally {
    uint64_t objects, periods;
    uint64_t *by_remainder; /* NULL while every length has been 0 */
};

static void free_tallies(struct census *census) {
    for (size_t i = 0; i < census->tallies.count; i++)
        free(census->tallies.items[i].by_remainder);
    VEC_FREE(census->tallies);
}

static bool on_begin(void *self, unsigned id_size, struct error *err) {
    struct census *census = self;
    free_tallies(census);
    evidence_free(&census->evidence);
    census->last_id = 0;
    return classes_start(&census->classes, &census->scan->catalog, id_size,
                         scan_is_android(census->scan), err);
}

static bool on_class(void *self, const struct class_record *record, struct error *err) {
    struct census *census = self;
    evidence_note_id(&census->evidence, record->id);
    return classes_add_dump(&census->classes, record, err);
}

static bool count(struct census *census, uint32_t cls, uint32_t length, struct error *err) {
    while (cls >= census->tallies.count)
        if (!VEC_PUSH(census->tallies, err, (struct class_tally){0}))
            return false;
    struct class_tally *tally = &census->tallies.items[cls];
    tally->objects++;
    if (length == 0)
        return true;
    if (!tally->by_remainder)
        tally->by_remainder = allocate(PERIOD * sizeof *tally->by_remainder, err);
    if (!tally->by_remainder)
        return false;
    tally->periods += length / PERIOD;
    tally->by_remainder[length % PERIOD]++;
    return true;
}

static bool on_object(void *self, const struct object_record *record, struct error *err) {
    struct census *census = self;
    uint32_t cls = classes_classify(&census->classes, record, err);
    if (cls == NO_CLASS)
        return false;
    evidence_note_object(&census->evidence, record);
    if (census->last_id && record->id > census->last_id &&
        !evidence_note_gap(&census->evidence, census->last_class, census->last_length,
                           record->id - census->last_id, err))
        return false;
    census->last_id = record->id;
    census->last_class = cls;
    census->last_length = class_object_length(&census->classes.all.items[cls], record);
    return count(census, cls, census->last_length, err);
}

const struct heap_visitor census_visitor = {
    .begin = on_begin, .class_dump = on_class, .object = on_object};

static uint64_t tally_bytes(const struct class_tally *tally, struct size_rule rule,
                            unsigned alignment) {
    uint64_t empty = size_by_rule(rule, 0, alignment);
    uint64_t bytes = tally->objects * empty;
    bytes += tally->periods * (size_by_rule(rule, PERIOD, alignment) - empty);
    for (unsigned length = 0; tally->by_remainder && length < PERIOD; length++)
        bytes += tally->by_remainder[length] * (size_by_rule(rule, length, alignment) - empty);
    return bytes;
}

bool census_finish(struct census *census, const struct size_options *options, struct error *err) {
    struct classes *classes = &census->classes;
    if (!classes_finish(classes, err))
        return false;
    census->sizing = sizes_decide(classes, &census->evidence, options);
    struct heap_class *all = classes->all.items;
    for (size_t i = 0; i < census->tallies.count; i++) {
        const struct class_tally *tally = &census->tallies.items[i];
        struct class_totals *totals = &all[all[i].shown_as].totals;
        totals->objects += tally->objects;
        totals->bytes += tally_bytes(tally, all[i].rule, census->sizing.layout.alignment);
    }
    struct class_totals *class_objects = &all[classes->class_class].totals;
    for (size_t i = 0; i < classes->all.count; i++) {
        if (!all[i].dumped)
            continue;
        class_objects->objects++;
        class_objects->bytes += sizes_of_class_object(&census->sizing, classes, &all[i], 0);
    }
    return true;
}

void census_free(struct census *census) {
    free_tallies(census);
    evidence_free(&census->evidence);
    classes_free(&census->classes);
}
