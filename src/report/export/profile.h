/* The stacks that a request asks for: those of a profile, or the paths of the dominator tree. */
#pragma once

#include "report/export/export.h"
#include "report/stacks.h"

#define EMPTY_TRACE_NAME "<empty trace>"

/* Its frames are rows of the dominator tree, which have no class, file or line. */
extern const struct profile_kind retained_kind;

/* NULL if the name is wrong or the file has no such profile. */
const struct profile_kind *export_choose_profile(sqlite3 *db, const struct export_request *request,
                                                 struct error *err);
/* Before the scope takes effect: names the profile, and refuses one that the scope cannot apply to.
 */
bool export_settle_profile(sqlite3 *db, struct export_request *request, struct error *err);
/* As stacks_each, but takes `retained_kind` too, and fails if the filters leave nothing. */
bool export_each_stack(sqlite3 *db, const struct profile_kind *kind, const char *const *filters,
                       stack_visitor *visit, void *context, struct error *err);

/* A row weighs what it retains less what its listed children do. The class filter picks the paths
 * that go through such a class. */
bool retained_each(sqlite3 *db, const char *class_filter, stack_visitor *visit, void *context,
                   struct error *err);
