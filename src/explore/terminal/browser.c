#include "explore/terminal/browser.h"

#include <stdarg.h>

enum { LOADED_PLACES = 8 };

void browser_say(struct browser *browser, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(browser->message, sizeof browser->message, format, args);
    va_end(args);
}

static bool load(struct browser *browser, struct place *place, int64_t row) {
    if (place_load(place, row, browser->asker, &browser->canvas))
        return true;
    browser_say(browser, "Cancelled.");
    return false;
}

static void pop(struct browser *browser) {
    place_free(browser_place(browser));
    browser->places.count--;
}

bool browser_has_tab(const struct browser *browser, const json_t *link, const struct tab *tab) {
    return is_text(text_at(link, "subject"), tab->subject) && browser_has(browser, tab->report);
}

json_t *browser_reachable(const struct browser *browser, const json_t *link) {
    if (!json_is_object(link))
        return NULL;
    if (!text_at(link, "report") || browser_has(browser, text_at(link, "report")))
        return json_incref((json_t *)link);
    for (const struct tab *tab = tabs; tab->subject; tab++)
        if (browser_has_tab(browser, link, tab))
            return link_to_tab(link, tab);
    return NULL;
}

const struct place *browser_asking_place(const struct browser *browser) {
    const struct place *place = browser_place(browser);
    while (place > browser->places.items && !text_at(place->link, "report"))
        place--;
    return place;
}

bool browser_go(struct browser *browser, json_t *link) {
    if (browser->places.count && !is_true_at(link, "is_home"))
        link = link_in_scope(link, browser_asking_place(browser)->link);
    struct place place = {link};
    struct error err = {0};
    if (!load(browser, &place, 0) || !VEC_RESERVE(browser->places, 1, &err)) {
        place_free(&place);
        return false;
    }
    if (browser->places.count > 1 && is_true_at(browser_place(browser)->link, "is_popup"))
        pop(browser);
    if (browser->places.count && is_true_at(link, "replaces"))
        pop(browser);
    browser->places.items[browser->places.count++] = place;
    if (browser->places.count > LOADED_PLACES)
        place_unload(browser_place(browser) - LOADED_PLACES);
    return true;
}

void browser_back(struct browser *browser) {
    struct place *place = browser_place(browser);
    if (browser->places.count == 1)
        browser_say(browser, "This is where it began; q quits.");
    else if (load(browser, place - 1, place[-1].cursor))
        pop(browser);
}

/* A report may learn of more rows as it lists them, so the last is sought until it stays. */
void browser_move(struct browser *browser, int64_t row) {
    struct place *place = browser_place(browser);
    int64_t total;
    do
        total = place->total;
    while (load(browser, place, clamp(row, 0, total - 1)) && !place->items &&
           place->total > total && row >= total);
}

bool browser_start(struct browser *browser) {
    static const char *const best_first[] = {"problems", "call-tree", "histogram", "threads"};
    for (size_t i = 0; i < COUNT_OF(best_first); i++)
        for (const struct home *home = homes; home->title; home++)
            if (is_text(home->report, best_first[i]) && browser_has(browser, home->report))
                return browser_go(browser, link_to_home(home));
    return browser_go(browser, link_to_report("Summary", "summary", ""));
}

void browser_free(struct browser *browser) {
    while (browser->places.count)
        pop(browser);
    VEC_FREE(browser->places);
    json_decref(browser->prompt.link);
    json_decref(browser->present);
    json_decref(browser->notices);
    canvas_free(&browser->canvas);
}
