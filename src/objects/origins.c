#include "objects/origins.h"

#include <ctype.h>
#include <string.h>

#include "base/pattern.h"
#include "objects/values.h"

enum { MAX_PATH_CHARS = 4096, MOST_ROOTS_UNSHADED = 2 };

/* One block, so that the objects can free it without knowing what is in it. */
struct origins {
    const struct origin *of_main; /* NULL unless the main class is the application's */
    unsigned roots_with_main;     /* the top packages in that jar, counted up to a few */
    bool is_known;                /* some class is the application's by its origin */
    const struct origin *by_class[];
};

static bool ends_with(const char *text, size_t length, const char *end) {
    return length >= strlen(end) && strncasecmp(text + length - strlen(end), end, strlen(end)) == 0;
}

static void decode_percents(char *text) {
    for (const char *in = text; (*text = *in); text++, in++) {
        if (in[0] == '%' && isxdigit((uint8_t)in[1]) && isxdigit((uint8_t)in[2])) {
            *text = (char)strtol((char[]){in[1], in[2], 0}, NULL, 16);
            in += 2;
        }
    }
}

/* The last part that names an archive, as in "app.jar!/BOOT-INF/lib/x.jar!/", or else the last. */
static char *name_in_place(const char *place, bool *is_archive, struct error *err) {
    const char *best = place;
    size_t best_length = 0;
    *is_archive = false;
    for (size_t length; *(place += strspn(place, "/!")); place += length) {
        length = strcspn(place, "/!");
        bool names_archive = ends_with(place, length, ".jar") || ends_with(place, length, ".war") ||
                             ends_with(place, length, ".zip");
        if (names_archive || !*is_archive) {
            best = place;
            best_length = length;
        }
        *is_archive |= names_archive;
    }
    return text_from_utf8((const uint8_t *)best, best_length, err);
}

static const struct origin *read_origin(struct objects *objects, uint32_t location) {
    struct origin *origin = objects_keep(objects, allocate(sizeof *origin, &objects->error));
    char *place = objects_keep(objects, string_of(objects, location, MAX_PATH_CHARS));
    if (!origin || !place || !place[strspn(place, "\uFFFD")]) /* a redacted dump has zeros */
        return NULL;
    decode_percents(place);
    bool is_archive;
    size_t length = strlen(place);
    *origin = (struct origin){
        objects_keep(objects, name_in_place(place, &is_archive, &objects->error)), place};
    origin->is_folder =
        !is_archive && (ends_with(place, length, "/") || ends_with(place, length, ".java"));
    origin->is_module = any_glob_matches("/java.*|/jdk.*", place) && !strchr(place + 1, '/');
    origin->is_web_or_boot = strstr(place, "BOOT-INF/classes") || strstr(place, "WEB-INF/classes");
    return origin->name ? origin : NULL;
}

/* Classes of one jar share a domain, and so an origin. */
static void read_origins(struct objects *objects, struct origins *origins) {
    CLEANUP(map_free) struct map class_by_location = {0};
    for (uint32_t i = 0; i < objects->class_count && objects_ok(objects); i++) {
        const struct object_class *cls = &objects->classes[i];
        uint32_t domain = cls->loader_id
                              ? target_in_slot(objects, node_of(objects, cls->id), SLOT_DOMAIN)
                              : NO_NODE;
        uint32_t location = role_node(objects, domain, ROLE_DOMAIN, FIELD_LOCATION),
                 earlier = map_get(&class_by_location, location);
        if (earlier != MAP_MISSING)
            origins->by_class[i] = origins->by_class[earlier];
        else if (location && map_put(&class_by_location, location, i, &objects->error))
            origins->by_class[i] = read_origin(objects, location);
    }
}

/* A hash of "com.shop" for com.shop.web.Cart. Some domains host many projects, and so may a
 * library's: there it takes one more part. */
static uint64_t root_of(struct objects *objects, const char *name) {
    const struct rule *rule = knowledge_tier_rule(objects->knowledge, name);
    bool is_host =
        rule || any_glob_matches("*.github.*|*.gitlab.*|??.co.*|??.com.*|??.org.*|??.gov.*", name);
    const char *last_dot = strrchr(name, '.'), *end = name;
    for (int parts = is_host ? 3 : 2; parts && last_dot && end < last_dot; parts--)
        end = strchr(end + 1, '.');
    return hash_bytes(name, (size_t)(end - name));
}

/* The JDK's launcher keeps it in a static field. One that only starts other code does not count. */
static struct object_class *find_main_class(struct objects *objects) {
    const struct rule *rule = knowledge_rule_with(objects->knowledge, ROLE_MAIN_KEEPER);
    const struct object_class *keeper =
        rule ? class_named(objects, word_at(rule->classes, 0)) : NULL;
    uint32_t node = keeper ? node_of(objects, keeper->id) : NO_NODE;
    struct object_class *main =
        class_described_by(objects, value_meaning(objects, node, rule, FIELD_VALUE).node);
    return main && main->loader_id && !class_is(objects, main, ROLE_LAUNCHER) ? main : NULL;
}

static bool is_same_place(const struct origin *a, const struct origin *b) {
    return a && b && (a == b || strcmp(a->place, b->place) == 0);
}

static void find_application_roots(struct objects *objects, struct origins *origins) {
    struct object_class *main = find_main_class(objects);
    CLEANUP(map_free) struct map with_main = {0};
    origins->of_main = main ? origins->by_class[main->index] : NULL;
    for (uint32_t i = 0; objects->classes && i < objects->class_count && objects_ok(objects); i++) {
        const struct object_class *cls = &objects->classes[i];
        const struct origin *origin = origins->by_class[i];
        if (origin && (cls == main || origin->is_web_or_boot ||
                       (origin->is_folder && !knowledge_tier_rule(objects->knowledge, cls->name))))
            origins->is_known = map_put(&objects->application_roots, root_of(objects, cls->name), 0,
                                        &objects->error);
        if (with_main.count <= MOST_ROOTS_UNSHADED && !cls->is_array &&
            is_same_place(origin, origins->of_main))
            map_put(&with_main, root_of(objects, cls->name), 0, &objects->error);
    }
    origins->roots_with_main = (unsigned)with_main.count;
}

/* NULL on failure, after which it is tried again. */
static const struct origins *origins_of(struct objects *objects) {
    if (objects->origins)
        return objects->origins;
    struct origins *origins =
        objects_keep(objects, allocate(sizeof *origins + objects->class_count * sizeof(void *),
                                       &objects->error));
    if (!origins)
        return NULL;
    read_origins(objects, origins);
    find_application_roots(objects, origins);
    return objects_ok(objects) ? objects->origins = origins : NULL;
}

const struct origin *origin_of(struct objects *objects, const struct object_class *cls) {
    const struct origins *origins = cls->is_listed && cls->loader_id ? origins_of(objects) : NULL;
    return origins ? origins->by_class[cls->index] : NULL;
}

/* `ruled` is what a built-in rule says by the class's package, or TIER_UNKNOWN. A jar that has the
 * main class among many top packages is shaded: it has its libraries inside. */
static bool is_application_by_origin(struct objects *objects, const struct object_class *cls,
                                     const struct origin *origin, enum tier ruled) {
    const struct origins *origins = objects->origins;
    if (origin->is_web_or_boot ||
        map_get(&objects->application_roots, root_of(objects, cls->name)) != MAP_MISSING)
        return true;
    return !ruled && (!origins->is_known || (is_same_place(origin, origins->of_main) &&
                                             origins->roots_with_main <= MOST_ROOTS_UNSHADED));
}

/* `cls` is NULL if the dump has no class of that name. */
static enum tier decide(struct objects *objects, const char *name, struct object_class *cls) {
    const struct rule *rule = knowledge_tier_rule(objects->knowledge, name);
    const char *chosen = knowledge_application_patterns(objects->knowledge);
    enum tier ruled = rule ? rule->tier : TIER_UNKNOWN, other = ruled ? ruled : TIER_LIBRARY;
    if (!name[0] || (rule && rule->is_firm && (!chosen || ruled == TIER_PLUMBING)))
        return name[0] ? ruled : TIER_PLUMBING;
    if (cls &&
        (fit_of(objects, cls, ROLE_COLLECTION).named == cls || class_is(objects, cls, ROLE_PART)))
        return TIER_PLUMBING;
    const struct origin *origin = cls ? origin_of(objects, cls) : NULL;
    if (chosen)
        return any_class_pattern_matches(chosen, name) ||
                       (origin && any_glob_matches(chosen, origin->name))
                   ? TIER_APPLICATION
               : other == TIER_APPLICATION ? TIER_LIBRARY
                                           : other;
    return (origin ? is_application_by_origin(objects, cls, origin, ruled) : !ruled)
               ? TIER_APPLICATION
               : other;
}

enum tier find_tier(struct objects *objects, struct object_class *cls) {
    enum tier tier = decide(objects, cls->name, cls);
    if (objects_ok(objects))
        cls->tier = tier;
    return tier;
}

enum tier tier_of_name(struct objects *objects, const char *class_name) {
    struct object_class *cls = objects_load(objects) ? class_named(objects, class_name) : NULL;
    return cls ? tier_of(objects, cls) : decide(objects, class_name, NULL);
}
