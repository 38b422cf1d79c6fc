#include "analysis/namer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "format/application.h"

void namer_free(struct namer *namer) {
    interner_free(&namer->names);
    map_free(&namer->name_by_field);
    big_free(namer->classes);
    big_free(namer->owners);
    sqlite3_finalize(namer->find_root);
    VEC_FREE(namer->trail);
}

uint32_t name_printf(struct namer *namer, const char *format, ...) {
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    return interner_add(&namer->names, text, strlen(text), &namer->objects->error) + 1;
}

const char *name_text(const struct namer *namer, uint32_t name) {
    return name ? interner_key(&namer->names, name - 1) : NULL;
}

static void find_referent(struct objects *objects, struct object_class *cls,
                          struct class_facts *facts) {
    static const char *const kinds[] = {[REACH_SOFT] = "java.lang.ref.SoftReference",
                                        [REACH_WEAK] = "java.lang.ref.WeakReference",
                                        [REACH_PHANTOM] = "java.lang.ref.PhantomReference"};
    const struct object_class *reference = class_ancestor(cls, "java.lang.ref.Reference");
    struct field_list fields = reference ? class_fields_of(objects, cls) : (struct field_list){0};
    for (uint32_t slot = 0; slot < fields.count; slot++)
        if ((fields.items[slot].owner == reference || !objects->id_size) &&
            strcmp(fields.items[slot].name, "referent") == 0)
            facts->referent_slot = slot;
    facts->referent_strength = REACH_FINALIZER;
    for (unsigned strength = 0; reference && strength < COUNT_OF(kinds); strength++)
        if (kinds[strength] && class_ancestor(cls, kinds[strength]))
            facts->referent_strength = (uint8_t)strength;
}

static bool is_thread_local_entry(const struct object_class *cls) {
    return strcmp(cls->name, "java.lang.ThreadLocal$ThreadLocalMap$Entry") == 0;
}

static bool is_internal(const struct object_class *cls) {
    if (cls->is_array)
        return strchr(cls->name, '.') || strstr(cls->name, "[][]") ||
               !strchr("bcdfils", cls->name[0]);
    return (strncmp(cls->name, "java.util.", 10) == 0 &&
            (strstr(cls->name, "Node") || strstr(cls->name, "Entry") ||
             strstr(cls->name, "$TreeBin") || strstr(cls->name, "$Segment") ||
             strstr(cls->name, "$Index"))) ||
           is_thread_local_entry(cls);
}

struct class_facts facts_of_class(struct namer *namer, struct object_class *cls) {
    struct objects *objects = namer->objects;
    if (!cls->is_listed ||
        (!namer->classes && !BIG_NEW(namer->classes, objects->class_count, &objects->error)))
        return (struct class_facts){.referent_slot = NO_SLOT};
    struct class_facts *facts = &namer->classes[cls->index];
    if (facts->traits)
        return *facts;
    facts->referent_slot = NO_SLOT;
    facts->traits = (uint8_t)(IS_KNOWN | (is_application_class(cls->name) ? IS_APPLICATION : 0) |
                              (collection_kind_of(cls) ? IS_COLLECTION
                               : is_internal(cls)      ? IS_INTERNAL
                                                       : 0) |
                              (class_ancestor(cls, "java.lang.Thread") ? IS_THREAD : 0) |
                              (class_ancestor(cls, "java.lang.ClassLoader") ? IS_LOADER : 0) |
                              (strcmp(cls->name, "java.lang.Class") == 0 ? IS_CLASS : 0));
    find_referent(objects, cls, facts);
    if (facts->referent_slot != NO_SLOT && is_thread_local_entry(cls))
        facts->traits |= IS_THREAD_LOCAL_ENTRY;
    return *facts;
}

enum reachability strength_of_slot(struct namer *namer, uint32_t holder, uint32_t slot) {
    struct class_facts facts = facts_of_class(namer, class_of(namer->objects, holder));
    return slot != NO_SLOT && slot == facts.referent_slot ? facts.referent_strength : REACH_STRONG;
}

/* Keyed by the address of a field, a class, or a class's name. */
static uint32_t cached_name(struct namer *namer, const void *key, const char *first,
                            const char *second, const char *third) {
    uint32_t name = map_get(&namer->name_by_field, (uintptr_t)key);
    if (name == MAP_MISSING)
        map_put(&namer->name_by_field, (uintptr_t)key,
                name = name_printf(namer, "%s%s%s", first, second, third), &namer->objects->error);
    return name;
}

uint32_t name_of_object(struct namer *namer, uint32_t node) {
    const struct object_class *described = class_described_by(namer->objects, node),
                              *cls = class_of(namer->objects, node);
    return described ? cached_name(namer, described->name, "class ", described->name, "")
                     : cached_name(namer, cls, cls->name, "", "");
}

uint32_t name_of_field(struct namer *namer, const struct object_field *field) {
    return cached_name(namer, field, field->owner->name, ".", field->name);
}

/* Of the frames that hold it, the outermost in the application says most. */
uint32_t name_of_root(struct namer *namer, uint32_t node, bool is_local) {
    struct objects *objects = namer->objects;
    struct error *err = &objects->error;
    if (!namer->find_root)
        namer->find_root = sql_prepare(
            objects->db,
            "SELECT replace(kind, '_', ' '), text, class_name FROM main.root LEFT JOIN main.thread ON serial = thread_serial"
            " LEFT JOIN main.stack ON stack.trace_serial = thread.trace_serial AND depth = frame_depth"
            " WHERE root.object_id = ? ORDER BY frame_depth LIMIT 1000",
            err);
    uint32_t name = 0;
    for (bool more = SQL_FIND(namer->find_root, err, sql_int(id_of(objects, node))); more;
         more = sql_next(namer->find_root, err)) {
        const char *frame = sql_column_text(namer->find_root, 1);
        if (frame && is_local &&
            (!name || is_application_class(sql_column_text(namer->find_root, 2))))
            name = name_printf(namer, "a local of %s", frame);
        else if (!name && !is_local)
            name = name_printf(namer, "root (%s)", sql_column_text(namer->find_root, 0));
    }
    return name ? name : name_printf(namer, is_local ? "a local" : "root");
}

uint32_t name_of_step(struct namer *namer, uint32_t holder, uint32_t slot, uint32_t node) {
    struct objects *objects = namer->objects;
    char buffer[16];
    const struct object_field *field =
        slot == NO_SLOT ? NULL : field_in_slot(objects, holder, slot);
    if (field)
        return name_of_field(namer, field);
    if (slot != NO_SLOT && class_of(objects, holder)->is_array)
        return name_printf(namer, "[…]");
    const char *step = !holder           ? "<local>"
                       : slot == NO_SLOT ? step_name(objects, holder, node, buffer)
                                         : slot_name(objects, holder, slot, buffer);
    return strcmp(step, "<local>") == 0 ? name_of_root(namer, node, holder)
                                        : name_printf(namer, "%s", step);
}
