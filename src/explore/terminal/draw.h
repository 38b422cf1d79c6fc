/* Lays out the whole screen on the browser's canvas, which must be blank. */
#pragma once

#include "explore/terminal/browser.h"

/* It also scrolls the place, so that its cursor shows. */
void draw_browser(struct browser *browser);

/* How far some slow work has come. */
struct activity {
    char phase[64];       /* empty unless it is an import */
    uint64_t done, total; /* the total is 0 where it is unknown */
    double seconds;
    bool is_cancelled;
};

/* The same, or a bare screen before there is a place, with the work's progress. */
void draw_activity(struct browser *browser, const struct activity *activity);
