/* Finds the user's rules that miss because of a field, which is most often misspelled. */
#pragma once

#include "objects/objects.h"

/* At most one warning for each rule. Without such rules it reads nothing. */
bool warn_of_rules(struct objects *objects, struct listener listener, struct error *err);
