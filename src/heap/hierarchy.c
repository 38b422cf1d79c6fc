/* Settles what is known of classes only once all have been read: names, superclasses, referents,
 * and the real class of each stand-in. */
#include <inttypes.h>

#include "format/extension.h"
#include "format/names.h"
#include "heap/classes.h"

static bool name_class(const struct classes *classes, struct heap_class *cls, struct error *err) {
    uint64_t id = cls->record.id;
    if (cls->element_type > TYPE_OBJECT)
        cls->name = allocate_text(err, "%s[]", type_name(cls->element_type));
    else if (cls->element_class != NO_CLASS) /* which has the lower index */
        cls->name = allocate_text(err, "%s[]", classes->all.items[cls->element_class].name);
    else
        cls->name =
            catalog_class_name(classes->catalog, catalog_class_by_id(classes->catalog, id), err);
    if (!cls->name)
        cls->name = allocate_text(err, "<unknown class 0x%" PRIx64 ">%s", id,
                                  cls->element_type ? "[]" : "");
    return !error_is_set(err);
}

static void link_super(const struct classes *classes, struct heap_class *cls) {
    const struct heap_class *ancestor = cls;
    for (int depth = 0; ancestor && depth < MAX_ANCESTORS; depth++)
        ancestor = declared_super(classes, ancestor);
    if (ancestor)
        findings_add(classes->catalog->findings, FINDING_SUPER_CYCLE, cls->record.offset, 1,
                     "The superclasses of %s never end", cls->name);
    if (ancestor || !cls->record.super_id)
        return;
    cls->super = map_get(&classes->by_id, cls->record.super_id);
    struct heap_class *super = &classes->all.items[cls->super];
    super->first_use = super->is_used ? super->first_use : cls->record.offset;
    super->is_used = true;
}

/* Only Reference's own `referent` is special; a subclass may have a field of that name too. */
static void find_referent(const struct classes *classes, struct heap_class *cls) {
    uint8_t strength = REACH_STRONG;
    uint32_t slot = 0;
    const struct heap_class *owner = cls;
    for (; owner && strcmp(owner->name, "java.lang.ref.Reference") != 0;
         owner = class_super(classes, owner)) {
        strength = referent_strength(owner->name); /* the last is Reference's direct subclass */
        slot += owner->record.field_count;
    }
    if (owner && classes->states_sizes) { /* in a text file, a class has the inherited fields too */
        owner = cls;
        slot = 0;
    }
    for (uint32_t i = 0; owner && i < owner->record.field_count; i++) {
        if (catalog_string_is(classes->catalog, class_fields(classes, owner)[i].name_id,
                              "referent")) {
            cls->strength = strength;
            cls->referent_slot = slot + i;
        }
    }
}

static void resolve_stand_ins(struct classes *classes) {
    for (uint32_t i = 0; i < PRIMITIVE_TYPES; i++) {
        struct heap_class *stand_in = &classes->all.items[i];
        uint32_t real = classes_find(classes, stand_in->name);
        if (real != NO_CLASS) {
            stand_in->shown_as = real;
            classes->all.items[real].element_type = stand_in->element_type;
        }
        stand_in[PRIMITIVE_TYPES].shown_as = stand_in->shown_as;
    }
}

/* Arrays that name their element go to the real array class, where there is one. */
static bool resolve_named_elements(struct classes *classes, struct error *err) {
    CLEANUP(map_free) struct map by_name = {0};
    struct heap_class *all = classes->all.items;
    for (uint32_t i = STAND_INS; i < classes->all.count; i++)
        if (all[i].record.id &&
            !map_put(&by_name, hash_add_text(all[i].record.loader_id, all[i].name), i, err))
            return false;
    for (uint32_t i = STAND_INS; i < classes->all.count; i++) {
        uint32_t element = all[i].element_class;
        uint32_t real =
            element == NO_CLASS
                ? NO_CLASS
                : map_get(&by_name, hash_add_text(all[element].record.loader_id, all[i].name));
        if (real != NO_CLASS) {
            all[i].shown_as = real;
            all[real].element_type = TYPE_OBJECT;
            all[real].is_used = true;
        }
    }
    return true;
}

static void report_if_missing(const struct classes *classes, const struct heap_class *cls) {
    if (cls->is_used && cls->record.id && !cls->dumped)
        findings_add(classes->catalog->findings, FINDING_CLASS_MISSING, cls->first_use, 1,
                     "The class %s is used but not dumped", cls->name);
}

/* A class that was loaded but not dumped, as in a cut file, still gives its arrays their id. */
static bool add_loaded_classes(struct classes *classes, struct error *err) {
    for (size_t i = 0; i < classes->catalog->classes.count; i++) {
        uint64_t id = classes->catalog->classes.items[i].id;
        if (id && !is_agent_id(id) && classes_with_id(classes, id, err) == NO_CLASS)
            return false;
    }
    return true;
}

bool classes_finish(struct classes *classes, struct error *err) {
    if (!add_loaded_classes(classes, err))
        return false;
    for (size_t i = 0; i < classes->all.count; i++) {
        if (!name_class(classes, &classes->all.items[i], err))
            return false;
        link_super(classes, &classes->all.items[i]);
    }
    for (size_t i = 0; i < classes->all.count; i++) {
        find_referent(classes, &classes->all.items[i]);
        report_if_missing(classes, &classes->all.items[i]);
    }
    resolve_stand_ins(classes);
    return resolve_named_elements(classes, err) &&
           (classes->class_class = classes_require(classes, "java.lang.Class", err)) != NO_CLASS;
}
