/* The sheets that are about the browser or its place. Each function returns a link to one. */
#pragma once

#include "explore/terminal/browser.h"

/* The link of a report that takes an argument has "asks": the label of a prompt for it. */
json_t *menu_of_reports(const struct browser *browser);
json_t *menu_of_orders(const struct place *place);
json_t *menu_of_weights(const struct browser *browser);
/* The command line that asks the same. */
json_t *menu_of_command(const struct browser *browser);
/* The caveats, notes and omitted rows, in full. */
json_t *menu_of_caveats(const struct browser *browser);

/* The sentences that every answer on this file comes with. */
json_t *warnings_at(const struct browser *browser);
