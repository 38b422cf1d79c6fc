#include "analysis/shapes.h"

#include <string.h>

enum { MAX_PERIOD = 8, MAX_LINES = 40 };

struct step {
    uint32_t before, label, object; /* a shape and two names */
    uint32_t is_collection, is_owner, is_static;
};

void shapes_free(struct shapes *shapes) {
    interner_free(&shapes->steps);
    VEC_FREE(shapes->repeats);
}

static struct step step_of(const struct shapes *shapes, uint32_t shape) {
    return shape ? *(const struct step *)interner_key(&shapes->steps, shape - 1) : (struct step){0};
}

/* How a collection holds an item; NULL where the field only links its insides. */
static const char *item_label(const struct object_field *field) {
    if (!field || strcmp(field->name, "item") == 0 || strcmp(field->name, "element") == 0)
        return "[…]";
    if (strcmp(field->name, "key") == 0 || strcmp(field->name, "referent") == 0)
        return "[key]";
    return strcmp(field->name, "value") == 0 || strcmp(field->name, "val") == 0 ? "[value]" : NULL;
}

static uint32_t add_step(struct shapes *shapes, struct step step, bool may_fold) {
    struct error *err = &shapes->namer->objects->error;
    uint32_t earlier = step.before;
    for (int i = 0; may_fold && earlier && i < MAX_PERIOD;
         i++, earlier = step_of(shapes, earlier).before) {
        if (step_of(shapes, earlier).label == step.label &&
            step_of(shapes, earlier).object == step.object &&
            (i == 0 || !step.is_collection || step.is_owner)) {
            shapes->repeats.items[earlier - 1] = true;
            return earlier;
        }
    }
    if (!VEC_RESERVE(shapes->repeats, 1, err))
        return 0;
    uint32_t shape = interner_add(&shapes->steps, &step, sizeof step, err) + 1;
    shapes->repeats.count = shapes->steps.keys.count;
    return shape;
}

bool is_built_in_loader(struct objects *objects, uint32_t node) {
    const char *name = class_of(objects, node)->name;
    return node && (strncmp(name, "jdk.internal.loader.ClassLoaders$", 33) == 0 ||
                    strncmp(name, "sun.misc.Launcher$", 18) == 0);
}

static bool is_permanent_class(struct objects *objects, uint32_t node) {
    const struct object_class *described = class_described_by(objects, node);
    return described && described->loader_id &&
           is_built_in_loader(objects, node_of(objects, described->loader_id));
}

uint32_t shape_extend(struct shapes *shapes, uint32_t shape, uint32_t holder, uint32_t slot,
                      uint32_t node, bool is_last) {
    struct namer *namer = shapes->namer;
    struct objects *objects = namer->objects;
    unsigned traits = traits_of(namer, node);
    if (!is_last && (traits & IS_CLASS) &&
        is_permanent_class(objects, node)) /* as good as a root */
        return add_step(shapes,
                        (struct step){.label = name_printf(namer, "root (built-in loader)"),
                                      .object = name_of_object(namer, node)},
                        false);
    const struct object_field *field =
        slot == NO_SLOT ? NULL : field_in_slot(objects, holder, slot);
    bool is_own =
        field && facts_of_class(namer, (struct object_class *)field->owner).traits & IS_APPLICATION;
    bool is_static = field && class_described_by(objects, holder) && field->name[0] != '<';
    bool is_inside = step_of(shapes, shape).is_collection && slot != NO_SLOT && !is_own;
    const char *item = is_inside ? item_label(field) : NULL;
    bool is_part = item ? !field && (traits & IS_INTERNAL) && !class_of(objects, node)->is_array
                        : (traits & (IS_INTERNAL | IS_COLLECTION)) != 0;
    if (is_inside && is_part && !is_last)
        return shape;
    struct step step = {
        .before = shape,
        .label = item ? name_printf(namer, "%s", item) : name_of_step(namer, holder, slot, node),
        .object = name_of_object(namer, node),
        .is_collection = (traits & IS_COLLECTION) ||
                         ((traits & IS_INTERNAL) && class_of(objects, node)->is_array),
        .is_static = is_static,
        .is_owner = field ? is_own || is_static
                          : holder && slot == NO_SLOT && !class_described_by(objects, node)};
    return add_step(shapes, step, step.is_owner || !item);
}

/* Within a chain of one class, the step before has said it all. */
uint32_t shape_of_route(struct shapes *shapes, const u32_vec *route) {
    struct objects *objects = shapes->namer->objects;
    uint32_t shape = 0;
    for (size_t i = 0; i < route->count && objects_ok(objects); i++) {
        uint32_t holder = i ? route->items[i - 1] : NO_NODE, node = route->items[i];
        if (i < 3 || i + 1 == route->count ||
            class_of(objects, node) != class_of(objects, holder) ||
            class_of(objects, node) != class_of(objects, route->items[i - 3]) ||
            (traits_of(shapes->namer, node) & IS_CLASS))
            shape = shape_extend(shapes, shape, holder, slot_holding(objects, holder, node), node,
                                 i + 1 == route->count);
    }
    return shape;
}

static void print_steps(const struct shapes *shapes, uint32_t shape, int room,
                        struct writer *text) {
    struct step step = step_of(shapes, shape);
    if (step.before && room > 1)
        print_steps(shapes, step.before, room - 1, text);
    else if (step.before)
        writer_printf(text, "…");
    writer_printf(text, "%s%s → %s%s", step.before ? LINE_BREAK : "",
                  name_text(shapes->namer, step.label), name_text(shapes->namer, step.object),
                  shapes->repeats.items[shape - 1] ? " (a chain)" : "");
}

void shape_print(const struct shapes *shapes, uint32_t shape, struct writer *text) {
    if (shape && objects_ok(shapes->namer->objects))
        print_steps(shapes, shape, MAX_LINES, text);
}

static bool print_owners(const struct shapes *shapes, uint32_t shape, int room,
                         struct writer *text) {
    struct step step = step_of(shapes, shape);
    if (!step.is_static && (!shape || !room || !print_owners(shapes, step.before, room - 1, text)))
        return false;
    if (step.is_owner)
        writer_printf(text, "%s%s", step.is_static ? "" : " → ",
                      name_text(shapes->namer, step.label));
    return true;
}

void shape_print_owners(const struct shapes *shapes, uint32_t shape, struct writer *text) {
    if (objects_ok(shapes->namer->objects))
        print_owners(shapes, shape, MAX_LINES, text);
}

uint32_t shape_holder(const struct shapes *shapes, uint32_t shape) {
    while (shape && !step_of(shapes, shape).is_owner)
        shape = step_of(shapes, shape).before;
    return step_of(shapes, shape).label;
}
