#include "report/caveats.h"

#include "base/units.h"
#include "report/hidden.h"
#include "report/listing.h"
#include "store/versions.h"

/* A part of the heap is worth a caveat from this size and this share on, as for a suspect. */
enum { MUCH_BYTES = 4 << 20, MUCH_PERCENT = 10 };
/* Lower, since the loss that shows is only a part of the true one. */
enum { GRAVE_LOSS_PERCENT = 4 };

struct finder {
    struct objects *objects;
    struct caveats *caveats;
    const struct version *version;
    uint64_t heap_bytes;
    struct error *err;
};

/* Takes the message. */
static void add(struct finder *finder, const char *code, enum trust trust, json_t *message) {
    if (!message ||
        json_array_append_new(finder->caveats->list,
                              JSON_OBJECT({"code", json_string(code)}, {"message", message})) != 0)
        error_no_memory(finder->err);
    finder->caveats->trust = trust > finder->caveats->trust ? trust : finder->caveats->trust;
}

static uint64_t number(struct finder *finder, const char *sql) {
    int64_t value = 0;
    return !error_is_set(finder->err) &&
                   sql_read_int(finder->objects->db, sql, &value, finder->err) && value > 0
               ? (uint64_t)value
               : 0;
}

/* NULL if the query gives no row. */
static json_t *text(struct finder *finder, const char *sql) {
    AUTO_STMT sqlite3_stmt *stmt = sql_prepare(finder->objects->db, sql, finder->err);
    return stmt && sql_next(stmt, finder->err) ? report_text(sql_column_text(stmt, 0), finder->err)
                                               : NULL;
}

static double percent_of(uint64_t part, uint64_t whole) {
    return whole ? 100 * (double)part / (double)whole : 0;
}

static bool is_much(const struct finder *finder, uint64_t bytes) {
    return bytes >= MUCH_BYTES && percent_of(bytes, finder->heap_bytes) >= (double)MUCH_PERCENT;
}

static uint64_t percent_dangling(struct finder *finder) {
    return number(
        finder,
        "SELECT round(100.0 * dangling_references / max(reference_count, 1)) FROM main.heap");
}

/* Only what was skipped, and a heap that is one record, have a length that the file tells. */
static json_t *extent_of_loss(struct finder *finder, bool *is_grave) {
    uint64_t missing = number(finder, finder->version->missing_sql),
             shown = (uint64_t)percent_of(missing, missing + finder->heap_bytes),
             skipped =
                 number(finder,
                        "SELECT 100 * lost_bytes / max(dump_bytes, 1) FROM main.heap, main.source"),
             dangling = percent_dangling(finder);
    bool is_one_record =
        number(finder, "SELECT version = '" ONE_RECORD_VERSION "' FROM main.source");
    *is_grave = max_u64(max_u64(shown, skipped), dangling) >= GRAVE_LOSS_PERCENT;
    if (skipped > shown)
        return json_sprintf(" %d%% of the file could not be read.", (int)skipped);
    if (shown)
        return json_sprintf(" %s %d%% of the heap is missing.",
                            is_one_record && !skipped ? "About" : "At least", (int)shown);
    if (*is_grave)
        return json_sprintf(
            " The file does not show how much of the heap is missing, but %d%% of the references find no object.",
            (int)dangling);
    return json_string(
        finder->heap_bytes ? " The file does not show how much of the heap is missing." : "");
}

static void find_damage(struct finder *finder) {
    json_auto_t *damage = text(finder, "SELECT damage FROM main.source WHERE partial");
    if (!damage)
        return;
    bool is_grave;
    json_auto_t *extent = extent_of_loss(finder, &is_grave);
    add(finder, "partial", is_grave ? TRUST_NO_PATHS : TRUST_WHAT_IS_FOUND,
        json_sprintf(
            "These results are partial.%s The cause: %s.%s", json_string_value(extent),
            json_string_value(damage),
            is_grave ? " The histogram holds for what was read; retained sizes and growth do not."
                     : ""));
}

/* Every String refers to its characters, so a few of them tell. */
static bool has_erased_references(struct finder *finder) {
    enum { SAMPLE = 100 };
    struct store *store = finder->objects->store;
    uint64_t strings = number(
        finder, "SELECT _index FROM main.class JOIN main.field ON class_id = class.id, main.heap"
                " WHERE class.name = 'java.lang.String' AND class.objects >= 100 AND _nodes"
                "   AND field.name = 'value' AND type = 'object' AND NOT is_static");
    if (!strings)
        return false;
    uint64_t first = store_value(store, COLUMN_INSTANCE_START, strings, finder->err);
    for (uint64_t i = first; i < first + SAMPLE; i++) {
        uint64_t node = store_value(store, COLUMN_INSTANCE_START + 1, i, finder->err);
        if (store_value(store, COLUMN_REFERENCE_START, node, finder->err) !=
            store_value(store, COLUMN_REFERENCE_START, node + 1, finder->err))
            return false;
    }
    return !error_is_set(finder->err);
}

static void find_broken_graph(struct finder *finder) {
    if (number(finder, "SELECT 1 FROM main.finding WHERE code = 'roots-missing'"))
        add(finder, "no-roots", finder->objects->has_roots ? TRUST_WHAT_IS_FOUND : TRUST_NO_PATHS,
            json_string(
                "The dump has no roots, so only what static fields hold is known to be alive. The histogram holds."));
    if (has_erased_references(finder))
        add(finder, "references-erased", TRUST_NO_PATHS,
            json_string(
                "The references in objects were erased, probably by a sanitiser, so reachability, retained sizes and paths mean nothing. The histogram's objects and bytes hold."));
    if (number(
            finder,
            "SELECT 1 FROM main.finding, main.source WHERE code = 'region-missing' AND NOT partial"))
        add(finder, "objects-missing", TRUST_WHAT_IS_FOUND,
            json_sprintf(
                "%d%% of the references find no object: a part of the heap was never written or was filtered out, so retained sizes are too small.",
                (int)percent_dangling(finder)));
}

/* Among garbage, only the part that something points to is worth a word, and it is no problem. */
static void find_unexplained(struct finder *finder) {
    struct objects *objects = finder->objects;
    if (finder->caveats->trust != TRUST_ALL || !is_much(finder, number(finder, UNREACHABLE_BYTES)))
        return;
    AUTO_HIDDEN struct hidden hidden = {0};
    hidden_find(objects, &hidden);
    enum hiding how = !hidden.least_bytes && is_much(finder, hidden.value_bytes)
                          ? HIDES_CLASS_VALUES
                          : hidden.how;
    uint64_t bytes = how == HIDES_PARKED_FRAMES  ? hidden_likely_locals(objects)
                     : how == HIDES_CLASS_VALUES ? hidden.value_bytes
                                                 : hidden.least_bytes;
    if (!objects_ok(objects))
        error_forward(finder->err, &objects->error);
    if (!is_much(finder, bytes))
        return;
    finder->caveats->unexplained_bytes = hidden.least_bytes;
    add(finder, "unexplained-objects", TRUST_WHAT_IS_FOUND,
        json_sprintf(
            "No root leads to %s, %.0f%% of the heap, %s it is not counted as live. %s --unreachable shows what heads it.",
            units_bytes((int64_t)bytes).text, percent_of(bytes, finder->heap_bytes),
            hidden.least_bytes ? "and" : "that may not be garbage, though", hidden_reason(how)));
}

/* A cause that explains next to nothing is not named. */
static void find_restored(struct finder *finder) {
    uint64_t bytes = number(finder, finder->version->restored_bytes_sql);
    if (!is_much(finder, bytes))
        return;
    uint64_t in_values =
        number(finder, "SELECT sum(bytes) FROM main._restored WHERE kind = '" ROOT_CLASS_VALUE "'");
    bool has_values = in_values >= bytes / 20, has_locals = bytes - in_values >= bytes / 20;
    add(finder, "inferred-holders", TRUST_ALL,
        json_sprintf(
            "%s counts as live although the dump gives no path to it: the JVM does not write %s%s%s. Which %s it is cannot be told.",
            units_bytes((int64_t)bytes).text,
            has_values ? "what a class holds for a ClassValue (root class_value)" : "",
            has_values && has_locals ? ", or " : "",
            has_locals ? "all that a parked virtual thread holds (root virtual_frame)" : "",
            !has_locals   ? "class"
            : !has_values ? "thread"
                          : "class or thread"));
}

// clang-format off
#define SAMPLES " (SELECT sum(samples) FROM main.sample) "

/* Each query gives the message, or no row. */
static const struct {
    const char *code, *sql;
} of_recordings[] = {
    {"incomplete-recording",
     "SELECT 'The recording has no end: the agent was still recording, its JVM was killed, or its disk was full."
     " This is as of its last flush.' WHERE" PROPERTY("reported") "= 'n'"
     /* Before its first flush, our agent's file has only the frames that it uses as markers. */
     " OR (" PROPERTY("reported") "IS NULL AND EXISTS (SELECT 1 FROM main.method WHERE full_name = '<limit>.reached')"
     "   AND NOT EXISTS (SELECT 1 FROM main.heap) AND NOT EXISTS (SELECT 1 FROM main.property))"},
    {"lost-stacks",
     "SELECT printf('%.0f%% of the samples have no whole stack, so the totals of callers are too low.', 100.0 * lost / whole)"
     " FROM (SELECT total(value) AS lost," SAMPLES "AS whole FROM main.property WHERE name IN ('failed_walks', 'dropped_samples', 'cut_stacks'))"
     " WHERE lost >= 10 AND lost >= whole / 20.0"},
    {"unsampled-cpu",
     "SELECT printf('The samples cover %.0f%% of the CPU time that the JVM used, and shares are of that part only.%s', covered,"
     "  iif(" PROPERTY("agent_options") "GLOB '*threads=*', ' The option threads= left the rest out.', ''))"
     " FROM (SELECT" COVERED_PERCENT "AS covered) WHERE" PROCESS_CPU_NS ">= 1e9"
     /* Release 1.0.0 never sampled the JVM's own threads. */
     "  AND covered < iif(" PROPERTY("process_cpu_ns") "IS NULL, 50, 90)"},
    {"estimated",
     "SELECT printf('Allocations are estimates, from %,d sampled objects. Each stands for about %,d bytes,"
     " so a site of that size may be several times off.', value, allocated_bytes / value)"
     " FROM main.property, main.site_total WHERE name = 'allocation_samples' AND value > 0 AND" PROPERTY("sites") "= 'sampled'"},
};
// clang-format on

bool caveats_read(struct objects *objects, struct caveats *caveats, struct error *err) {
    if (caveats->list)
        return true;
    struct finder finder = {objects, caveats, version_of(objects->db, err), .err = err};
    if (!finder.version || !((caveats->list = json_array()) || error_no_memory(err)))
        return false;
    finder.heap_bytes = number(&finder, "SELECT bytes FROM main.heap");
    find_damage(&finder);
    find_broken_graph(&finder);
    find_unexplained(&finder);
    find_restored(&finder);
    for (size_t i = 0; i < COUNT_OF(of_recordings); i++) {
        json_t *message = text(&finder, of_recordings[i].sql);
        if (message)
            add(&finder, of_recordings[i].code, TRUST_ALL, message);
    }
    if (error_is_set(err))
        caveats_free(caveats);
    return !error_is_set(err);
}

void caveats_free(struct caveats *caveats) {
    json_decref(caveats->list);
    *caveats = (struct caveats){0};
}

const char *caveat_message(const struct caveats *caveats, const char *code) {
    for (size_t i = 0; i < json_array_size(caveats->list); i++)
        if (strcmp(text_at(json_array_get(caveats->list, i), "code"), code) == 0)
            return text_at(json_array_get(caveats->list, i), "message");
    return NULL;
}

static json_t *with_side(json_t *list, const json_t *caveats, const char *side) {
    for (size_t i = 0; i < json_array_size(caveats); i++) {
        const json_t *caveat = json_array_get(caveats, i);
        json_array_append_new(list,
                              JSON_OBJECT({"code", json_string(text_at(caveat, "code"))},
                                          {"message", json_sprintf("In the %s file: %s", side,
                                                                   text_at(caveat, "message"))},
                                          {"file", json_string(side)}));
    }
    return list;
}

json_t *caveats_of_both(const json_t *old, const json_t *new) {
    return with_side(with_side(json_array(), old, "old"), new, "new");
}
