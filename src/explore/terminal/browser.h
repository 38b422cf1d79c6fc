/* The places that the user has come through, the last of which is on the screen. It knows neither
 * a terminal nor a workspace: keys.h changes it, and draw.h shows it. */
#pragma once

#include "base/big.h"
#include "explore/terminal/place.h"

/* A line that the user is typing. */
struct prompt {
    json_t *link;     /* NULL unless one is being typed */
    const char *flag; /* of the link, that gets the text */
    char label[64], text[512];
};

struct browser {
    /* The caller sets these. The JSON is the browser's to free. */
    struct asker asker;
    json_t *present; /* the reports that the file has data for, as keys */
    json_t *notices; /* what opening the file had to say: a list of sentences */
    const char *file;
    const char *const *file_flags; /* as in a request */
    struct canvas canvas;

    VEC(struct place) places;
    struct prompt prompt;
    char message[200]; /* in answer to the last key */
    int page_rows;     /* that were last drawn */
    bool is_done;
};

/* Opens on the problems, or the next best that the file has. False if that was cancelled. */
bool browser_start(struct browser *browser);
void browser_free(struct browser *browser);

static inline struct place *browser_place(const struct browser *browser) {
    return &browser->places.items[browser->places.count - 1];
}

static inline bool browser_has(const struct browser *browser, const char *report) {
    return json_object_get(browser->present, report) != NULL;
}

/* The last place that has a question, which a row's details and a menu have not. */
const struct place *browser_asking_place(const struct browser *browser);
/* Whether the link's subject has that tab, in this file. */
bool browser_has_tab(const struct browser *browser, const json_t *link, const struct tab *tab);
/* The link, or the first tab of its subject that this file has data for; NULL if there is none. */
json_t *browser_reachable(const struct browser *browser, const json_t *link);

/* Takes the link. False if it stays where it was. */
bool browser_go(struct browser *browser, json_t *link);
void browser_back(struct browser *browser);
/* Puts the cursor on a row, or the nearest. Call it too when the canvas has changed its size. */
void browser_move(struct browser *browser, int64_t row);
void browser_say(struct browser *browser, const char *format, ...) PRINTF_LIKE(2, 3);
