#include "explore/terminal/menus.h"

#include "base/units.h"
#include "report/reports/reports.h"

static json_t *popup(const char *title, json_t *items) {
    return json_with(link_to_sheet(title, items), JSON_MEMBERS({"is_popup", json_true()}));
}

static json_t *replacing(json_t *link) {
    return json_with(link, JSON_MEMBERS({"replaces", json_true()}));
}

static json_t *link_in_menu(const struct report *report) {
    for (const struct home *home = homes; home->title; home++)
        if (is_text(home->report, report->name))
            return link_to_home(home);
    return json_with(link_to_report(report->title, report->name, ""),
                     JSON_MEMBERS({"is_home", json_true()},
                                  {"asks", report->argument ? json_sprintf("--%s %s", report->name,
                                                                           report->argument)
                                                            : NULL}));
}

json_t *menu_of_reports(const struct browser *browser) {
    json_t *items = json_array();
    json_auto_t *asking = json_array(); /* these come last */
    for (size_t i = 0; i < file_reports.count; i++) {
        const struct report *report = file_reports.reports[i];
        json_t *link = browser_has(browser, report->name) ? link_in_menu(report) : NULL;
        if (link)
            sheet_add(text_at(link, "asks") ? asking : items, report->name, report->help, link);
    }
    json_array_extend(items, asking);
    return popup("Reports", items);
}

json_t *menu_of_orders(const struct place *place) {
    const json_t *columns = place_columns(place);
    json_t *items = json_array();
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *view_column = json_array_get(columns, i);
        struct column column = column_in_view(view_column);
        const char *key = text_at(view_column, "sort_key");
        if (!key || !column.heading)
            continue;
        bool ascends = place_is_sorted_by(place, view_column)
                           ? !strstr(link_flag(place->link, "sort"), ":asc")
                           : column_is_text(&column);
        json_auto_t *sort = json_sprintf("%s:%s", key, ascends ? "asc" : "desc"),
                    *words = json_sprintf("%s, %s", key, ascends ? "ascending" : "descending");
        sheet_add(items, column.heading, json_string_value(words),
                  replacing(link_with(place->link, "sort", json_string_value(sort))));
    }
    sheet_add(items, "Default", "the report's own order",
              replacing(link_with(place->link, "sort", NULL)));
    return popup("Sort by", items);
}

/* A path in one tree means nothing in another, so each starts from the top. */
json_t *menu_of_weights(const struct browser *browser) {
    static const char *const weights[][3] = {
        {"samples", "CPU or wall-clock samples", "cpu"},
        {"time", "measured time in methods", "times"},
        {"live", "allocated bytes that are still live", "sites"},
        {"allocated", "all allocated bytes", "sites"},
        {"waits", "time spent waiting for monitors", "monitors"}};
    const json_t *link = browser_place(browser)->link;
    json_auto_t *top = link_to_tab(link, &tabs[integer_at(link, "tab")]);
    json_t *items = json_array();
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        if (browser_has(browser, weights[i][2]))
            sheet_add(items, weights[i][0], weights[i][1], link_with(top, "weight", weights[i][0]));
    return popup("Weigh by", items);
}

json_t *menu_of_command(const struct browser *browser) {
    const struct place *place = browser_asking_place(browser);
    json_auto_t *flags = json_copy(json_object_get(place->link, "flags"));
    if (place->top && !place->items && place_row(place, place->top) && place_is_paged(place))
        json_object_set_new(flags, "offset", json_sprintf("%lld", (long long)place->top));
    struct question question;
    struct error err = {0};
    json_auto_t *command = question_of_flags(flags, &question, &err)
                               ? question_command(&question, (const char *[]){browser->file, NULL},
                                                  browser->file_flags)
                               : NULL;
    json_t *items = json_array();
    sheet_add(items, NULL,
              "This prints the same. Add --top 0 for all rows, or --json for a script.", NULL);
    sheet_add(items, NULL, "", NULL);
    json_array_append_new(
        items,
        JSON_OBJECT({"text", report_text(command ? json_string_value(command) : err.message, &err)},
                    {"is_command", json_true()}));
    return popup("Command line", items);
}

json_t *warnings_at(const struct browser *browser) {
    const struct place *place = browser_place(browser);
    while (place > browser->places.items && !place->view)
        place--;
    json_t *warnings = json_array();
    json_array_extend(warnings, json_object_get(place->view, "warnings"));
    return warnings;
}

static void add_sentences(json_t *items, const char *label, const json_t *sentences) {
    for (size_t i = 0; i < json_array_size(sentences); i++)
        sheet_add(items, label, json_string_value(json_array_get(sentences, i)), NULL);
}

json_t *menu_of_caveats(const struct browser *browser) {
    const struct place *place = browser_asking_place(browser);
    json_auto_t *warnings = warnings_at(browser),
                *unlisted = json_sprintf("%s more rows are counted, but not listed here.",
                                         units_count(place->unlisted).text);
    json_t *items = json_array();
    add_sentences(items, "Warning", warnings);
    if (text_at(place_table(place), "note"))
        sheet_add(items, "Note", text_at(place_table(place), "note"), NULL);
    if (place->unlisted)
        sheet_add(items, "Omitted", json_string_value(unlisted), NULL);
    add_sentences(items, "File", browser->notices);
    if (!json_array_size(items))
        sheet_add(items, NULL, "There are none: this view can be taken as it stands.", NULL);
    return popup("Caveats", items);
}
