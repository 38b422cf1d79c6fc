/* Where one can go. A link is a JSON object, and every function here returns a new one:
 *     "title"            for the trail
 *     "report", "flags"  the question: {"flag": "value"}, the report's own flag among them
 *     "items"            or else a sheet to show: see sheets.h
 *     "subject", "name"  the object, class, thread or method that it is about, which gives it tabs
 *     "tab"              its place in `tabs`
 *     "id"               of that class or thread, if it is known, since names need not differ
 *     "is_home"          the trail starts here
 *     "is_popup"         it closes when one of its links is followed
 *     "replaces"         it takes the place of the current one */
#pragma once

#include <string.h>

#include "report/listing.h"
#include "report/question.h"

/* One way to look at a subject. */
struct tab {
    const char *subject, *title, *report;
    const char *flag; /* that gets the subject's name; NULL if none does */
    bool takes_id;    /* in place of the name */
};
extern const struct tab tabs[]; /* the last has no subject */

/* The places that have a number key. */
struct home {
    const char *title, *report, *argument, *subject;
};
extern const struct home homes[]; /* the last has no title */

static inline bool is_text(const char *text, const char *wanted) {
    return text && strcmp(text, wanted) == 0;
}

static inline bool is_true_at(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static inline const char *link_flag(const json_t *link, const char *flag) {
    return text_at(json_object_get(link, "flags"), flag);
}

/* `argument` is "" for a report that takes none. */
json_t *link_to_report(const char *title, const char *report, const char *argument);
json_t *link_to_home(const struct home *home);
/* Its first tab, or the one that has `report`. NULL without a subject or a name. */
json_t *link_to_subject(const char *subject, const char *name, const char *title,
                        const char *report);
/* Another tab of the same subject. */
json_t *link_to_tab(const json_t *link, const struct tab *tab);
/* The same with one flag changed, or with NULL left out. */
json_t *link_with(const json_t *link, const char *flag, const char *value);

/* What a cell leads to, by the "names" of its column in a view. NULL for nothing. */
json_t *link_of_cell(const char *names, const char *text);
/* The object that a row names, in the tab that has `report`; or NULL. */
json_t *link_to_object_of(const json_t *row, const char *report);
/* The first class, thread or method that a row names; or NULL. */
json_t *link_to_named(const json_t *columns, const json_t *row, const char *names);
/* What is still live of the allocation site that a row is; or NULL. */
json_t *link_to_live_objects(const json_t *row);
/* The classes of the loader or the jar that a row is; or NULL. */
json_t *link_to_classes(const json_t *row);
/* The level below a row of the lazy tree that `link` shows; NULL for a leaf. */
json_t *link_below(const json_t *link, const json_t *row);
/* Takes the link, and gives it the range and the native frames of `origin`, where it takes those.
 */
json_t *link_in_scope(json_t *link, const json_t *origin);
/* Where Enter leads from a row of the table that `link` shows; NULL if only to its details. */
json_t *link_of_row(const json_t *link, const json_t *columns, const json_t *row);

/* The question borrows from `flags`. */
bool question_of_flags(const json_t *flags, struct question *question, struct error *err);
/* Whether a link's report can be asked with that flag. */
bool link_takes(const json_t *link, const char *flag, const char *value);
