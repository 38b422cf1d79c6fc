#include "db/leaks/namer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "format/application.h"

enum { MAX_SEARCHED = 4000, MAX_FOLLOWED = 500, MAX_REFERRERS = 1000000, MAX_KEY_DEPTH = 2 };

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

static bool is_internal(const struct object_class *cls) {
    if (cls->is_array)
        return strchr(cls->name, '.') || strstr(cls->name, "[][]") ||
               !strchr("bcdfils", cls->name[0]);
    return (strncmp(cls->name, "java.util.", 10) == 0 &&
            (strstr(cls->name, "Node") || strstr(cls->name, "Entry") ||
             strstr(cls->name, "$TreeBin") || strstr(cls->name, "$Segment") ||
             strstr(cls->name, "$Index"))) ||
           strcmp(cls->name, "java.lang.ThreadLocal$ThreadLocalMap$Entry") == 0;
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

static uint32_t name_of_field(struct namer *namer, const struct object_field *field) {
    return cached_name(namer, field, field->owner->name, ".", field->name);
}

/* Of the frames that hold it, the outermost in the application says most. */
static uint32_t name_of_root(struct namer *namer, uint32_t node, bool is_local) {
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

/* A link between two objects of one class only continues a chain. */
static const struct object_field *owning_field(struct namer *namer, uint32_t holder, uint32_t slot,
                                               uint32_t node) {
    struct objects *objects = namer->objects;
    const struct object_field *field =
        slot == NO_SLOT ? NULL : field_in_slot(objects, holder, slot);
    if (!field || field->name[0] == '<')
        return NULL;
    if (class_described_by(objects, holder))
        return field;
    return (facts_of_class(namer, (struct object_class *)field->owner).traits & IS_APPLICATION) &&
                   class_of(objects, holder) != class_of(objects, node)
               ? field
               : NULL;
}

static bool is_thread_local_entry(struct namer *namer, uint32_t node) {
    struct class_facts facts = facts_of_class(namer, class_of(namer->objects, node));
    return (facts.traits & IS_INTERNAL) && facts.referent_slot != NO_SLOT &&
           strcmp(class_of(namer->objects, node)->name,
                  "java.lang.ThreadLocal$ThreadLocalMap$Entry") == 0;
}

static uint32_t find_holder(struct namer *namer, uint32_t node, u32_vec *route, int depth);

/* The owner that this one step sets, or 0 if it leaves the holder's. */
static uint32_t owner_by_step(struct namer *namer, uint32_t holder, uint32_t node, int depth) {
    struct objects *objects = namer->objects;
    unsigned traits = traits_of(namer, holder);
    if (is_thread_local_entry(namer, holder) && depth < MAX_KEY_DEPTH) {
        uint32_t key = node_at(objects, holder, "referent");
        if (key == node)
            return 0;
        return strength_of(objects, key) == REACH_STRONG
                   ? find_holder(namer, key, NULL, depth + 1)
                   : name_printf(namer, "a stale thread-local entry");
    }
    if (!(traits & (IS_APPLICATION | IS_CLASS | IS_THREAD)) ||
        class_of(objects, holder) == class_of(objects, node))
        return 0;
    uint32_t slot = slot_holding(objects, holder, node);
    const struct object_field *field = owning_field(namer, holder, slot, node);
    if (field)
        return name_of_field(namer, field);
    return slot == NO_SLOT && (traits & IS_THREAD) && !class_described_by(objects, node)
               ? name_of_root(namer, node, true)
               : 0;
}

uint32_t owner_of(struct namer *namer, uint32_t node) {
    struct objects *objects = namer->objects;
    if (!namer->owners && !BIG_NEW(namer->owners, objects->nodes, &objects->error))
        return 0;
    uint32_t owner = 0;
    for (namer->trail.count = 0;
         !owner && node && node < objects->nodes && namer->trail.count < objects->nodes;) {
        if (namer->owners[node]) {
            owner = namer->owners[node] - 1;
            break;
        }
        uint32_t holder = path_parent_of(objects, node);
        if (!VEC_PUSH(namer->trail, &objects->error, node))
            return 0;
        owner = holder ? owner_by_step(namer, holder, node, 0) : 0;
        node = holder;
    }
    for (size_t i = 0; i < namer->trail.count; i++)
        namer->owners[namer->trail.items[i]] = owner + 1;
    return owner;
}

bool dominates(struct objects *objects, uint32_t above, uint32_t node) {
    uint64_t most = retained_by(objects, above);
    for (uint64_t steps = 0;
         node && node != above && retained_by(objects, node) <= most && steps < objects->nodes;
         steps++)
        node = dominator_above(objects, node);
    return node == above;
}

struct searched {
    uint32_t node, towards; /* the place in the search of what it holds */
};

typedef VEC(struct searched) search_vec;

static bool is_owning_step(struct namer *namer, uint32_t holder, uint32_t slot, uint32_t node) {
    const struct object_field *field = owning_field(namer, holder, slot, node);
    return field && is_application_class(field->owner->name) &&
           strncmp(field->name, "this$", 5) != 0;
}

/* Goes back from the node through the platform's own objects, breadth first. Returns the place of
 * the first holder that has an owning field, or 0. A crowd of referrers, such as a scheduler's
 * tasks, is looked through for such a field, but only its first few are followed. */
static size_t search_back(struct namer *namer, uint32_t start, search_vec *search) {
    struct objects *objects = namer->objects;
    CLEANUP(map_free) struct map seen = {0};
    uint64_t budget = MAX_REFERRERS;
    (void)VEC_PUSH(*search, &objects->error, (struct searched){start});
    for (uint32_t at = 0; at < search->count && search->count < MAX_SEARCHED && objects_ok(objects);
         at++) {
        uint32_t node = search->items[at].node;
        if (at && (traits_of(namer, node) & (IS_THREAD | IS_LOADER | IS_CLASS) ||
                   is_thread_local_entry(namer, node)))
            continue;
        struct span span = list_of(objects, COLUMN_REFERRER_START, node);
        for (uint64_t crowd = span.next + MAX_FOLLOWED; span.next < span.end && budget;
             span.next++, budget--) {
            uint64_t position = stored(objects, COLUMN_REFERRER, span.next);
            uint32_t holder = reference_holder(objects, position),
                     slot = reference_slot(objects, position);
            bool is_owning = is_owning_step(namer, holder, slot, node);
            if ((span.next >= crowd && !is_owning) || holder == start ||
                map_get(&seen, holder) != MAP_MISSING ||
                strength_of(objects, holder) != REACH_STRONG ||
                strength_of_slot(namer, holder, slot) != REACH_STRONG ||
                dominates(objects, start, holder))
                continue;
            if (!map_put(&seen, holder, 0, &objects->error) ||
                !VEC_PUSH(*search, &objects->error, (struct searched){holder, at}))
                return 0;
            if (is_owning)
                return search->count - 1;
        }
    }
    return 0;
}

static void append_stored_path(struct objects *objects, uint32_t node, u32_vec *route) {
    size_t start = route->count;
    for (;
         node && route->count - start < objects->nodes && VEC_PUSH(*route, &objects->error, node);)
        node = path_parent_of(objects, node);
    for (size_t low = start, high = route->count; low + 1 < high; low++, high--) {
        uint32_t first = route->items[low];
        route->items[low] = route->items[high - 1];
        route->items[high - 1] = first;
    }
}

static uint32_t owner_on_route(struct namer *namer, const u32_vec *route, int depth) {
    uint32_t owner = 0;
    for (size_t i = route->count; !owner && i-- > 1;)
        owner = owner_by_step(namer, route->items[i - 1], route->items[i], depth);
    return owner;
}

static bool is_field_of_application(const struct namer *namer, uint32_t owner) {
    const char *text = name_text(namer, owner);
    return text && !strchr(text, ' ') && is_application_class(text);
}

/* The shortest path often runs through a thread's locals, where a field would say more. */
static uint32_t find_holder(struct namer *namer, uint32_t node, u32_vec *route, int depth) {
    u32_vec own = {0};
    search_vec search = {0};
    route = route ? route : &own;
    route->count = 0;
    append_stored_path(namer->objects, node, route);
    uint32_t owner = owner_on_route(namer, route, depth);
    size_t found = is_field_of_application(namer, owner) ? 0 : search_back(namer, node, &search);
    if (found) {
        route->count = 0;
        append_stored_path(namer->objects, search.items[found].node, route);
        while (found && VEC_PUSH(*route, &namer->objects->error,
                                 search.items[search.items[found].towards].node))
            found = search.items[found].towards;
        owner = owner_on_route(namer, route, depth);
    }
    VEC_FREE(own);
    VEC_FREE(search);
    return owner;
}

uint32_t holder_of(struct namer *namer, uint32_t node, u32_vec *route) {
    return find_holder(namer, node, route, 0);
}
