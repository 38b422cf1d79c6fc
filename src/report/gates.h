/* The checks for CI. Each is true if the check failed, and then tells why. One that cannot be made
 * sets `err`. */
#pragma once

#include "report/workspace.h"

/* Whether an instance of the classes, which are globs, or of a subclass is strongly reachable. */
bool gate_on_class(struct workspace *workspace, const char *classes, struct listener listener,
                   struct error *err);

struct growth_limit {
    const char *text; /* as the user gave it */
    bool is_percent;
    double most;
};

bool gate_on_growth(struct workspace *workspace, struct workspace *old, struct growth_limit limit,
                    struct listener listener, struct error *err);
