#include "report/export/profile.h"

#include <string.h>

#include "format/writer.h"

enum { ALL_KINDS = PROFILE_KINDS + 1 };

static const struct profile_kind *kind_at(size_t index) {
    return index < PROFILE_KINDS ? &profile_kinds[index] : &retained_kind;
}

/* Fails with `why` and a list: of the kinds that `db` has, or of all if it is NULL. */
static void refuse(sqlite3 *db, const char *why, struct error *err) {
    CLEANUP(writer_free) struct writer names = {0};
    for (size_t i = 0; i < ALL_KINDS; i++)
        if (!db || profile_is_present(db, kind_at(i), err))
            writer_printf(&names, "%s%s", names.bytes.count ? ", " : "", kind_at(i)->name);
    if (names.bytes.count)
        error_record(err, ERROR_INPUT, "%s. --profile can be: %.*s", why, (int)names.bytes.count,
                     (const char *)names.bytes.items);
    else
        error_record(err, ERROR_INPUT, "this file holds no profile with stacks, and no heap");
}

const struct profile_kind *export_choose_profile(sqlite3 *db, const struct export_request *request,
                                                 struct error *err) {
    const char *name = request->profile;
    for (size_t i = 0; i < ALL_KINDS; i++) {
        const struct profile_kind *kind = kind_at(i);
        if (name && strcmp(name, kind->name) != 0)
            continue;
        if (profile_is_present(db, kind, err))
            return kind;
        if (name && scope_has_range(request->scope)) {
            error_record(err, ERROR_INPUT, "the profile '%s' has nothing in that range of time",
                         name);
            return NULL;
        }
        if (name || kind == &retained_kind) {
            refuse(db, kind->absent, err);
            return NULL;
        }
    }
    AUTO_FREE char *why = allocate_text(err, "no profile is named '%.100s'", name);
    if (why)
        refuse(NULL, why, err);
    return NULL;
}

bool export_settle_profile(sqlite3 *db, struct export_request *request, struct error *err) {
    const struct profile_kind *kind =
        export_choose_profile(db, &(struct export_request){request->profile}, err);
    if (!kind)
        return false;
    request->profile = kind->name;
    bool is_of_calls =
        kind == &profile_kinds[PROFILE_TIMES] || kind == &profile_kinds[PROFILE_CALLS];
    if (scope_has_range(request->scope) && (is_of_calls || kind == &retained_kind))
        return error_set(err, ERROR_INPUT,
                         "--from and --until do not apply to the profile '%s': %s", kind->name,
                         is_of_calls ? NO_TIMES_OF_CALLS : "a heap dump has no time");
    return !request->scope.shows_native || profile_is_of_samples(kind) ||
           error_set(err, ERROR_INPUT,
                     "--native does not apply to the profile '%s', only to CPU samples",
                     kind->name);
}

struct watched {
    stack_visitor *visit;
    void *context;
    bool has_stacks;
};

static bool watch(void *context, const struct weighted_stack *stack, struct error *err) {
    struct watched *watched = context;
    watched->has_stacks = true;
    return watched->visit(watched->context, stack, err);
}

bool export_each_stack(sqlite3 *db, const struct profile_kind *kind, const char *const *filters,
                       stack_visitor *visit, void *context, struct error *err) {
    struct watched watched = {visit, context};
    if (kind != &retained_kind)
        stacks_each(db, kind, filters, watch, &watched, err);
    else if (filters[FILTER_METHOD] || filters[FILTER_THREAD])
        return error_set(err, ERROR_INPUT, "only --class applies to retained bytes");
    else
        retained_each(db, filters[FILTER_CLASS], watch, &watched, err);
    if (!watched.has_stacks)
        return error_set(err, ERROR_INPUT, "no stack matches the filters%s",
                         filters[FILTER_THREAD] ? "; --thread needs a recording with thread=y"
                                                : "");
    return !error_is_set(err);
}
