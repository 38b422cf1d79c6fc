/* What the addresses under api/ ask of a workspace. Each waits for the import. */
#pragma once

#include "explore/web/address.h"
#include "explore/web/site.h"

/* The output of the tool that takes this question. `out` has its format and its file. */
bool api_rows(struct site *site, struct question *question, struct output *out,
              const atomic_bool *cancelled, struct error *err);
/* These give NULL on failure. */
json_t *api_view(struct site *site, struct question *question, enum view_style style,
                 const atomic_bool *cancelled, struct error *err);
json_t *api_about(struct site *site, const atomic_bool *cancelled, struct error *err);
