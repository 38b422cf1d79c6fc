/* The checks for CI. Each tells why, unless it passes. One that does not apply to the file sets
 * `err`. */
#pragma once

#include "report/workspace.h"

enum gate { GATE_PASSED, GATE_FAILED, GATE_UNDECIDED };

/* Fails if an instance of the classes, which are globs, or of a subclass is strongly reachable. */
enum gate gate_on_class(struct workspace *workspace, const char *classes, struct listener listener,
                        struct error *err);

struct growth_limit {
    const char *text; /* as the user gave it */
    bool is_percent;
    double most;
};

enum gate gate_on_growth(struct workspace *workspace, struct workspace *old,
                         struct growth_limit limit, struct listener listener, struct error *err);
