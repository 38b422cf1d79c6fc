#include "explore/view.h"

#include <string.h>

#include "report/listing.h"

/* The format's functions get `out`, and find the rest behind it. */
struct viewer {
    struct output out;
    enum view_style style;
    json_t *view;
};

/* A key means the same in every report. */
const char *view_column_names(const struct column *column) {
    static const char *const by_key[][2] = {{"class", "class"},
                                            {"key_class", "class"},
                                            {"class_object", "class"},
                                            {"queue_class", "class"},
                                            {"method", "method"},
                                            {"caller", "method"},
                                            {"callee", "method"},
                                            {"frame", "frame"},
                                            {"frames", "frame"},
                                            {"allocated_at", "frame"},
                                            {"thrown_at", "frame"},
                                            {"waiting_at", "frame"},
                                            {"owner_at", "frame"},
                                            {"thread", "thread"},
                                            {"worker", "thread"},
                                            {"waiter_names", "thread"},
                                            {"out_of_memory_thread", "thread"}};
    if (column->type == COL_ID)
        return "object";
    if (column->flags & NAMES_THREAD)
        return "thread";
    for (size_t i = 0; i < COUNT_OF(by_key); i++)
        if (strcmp(column->name, by_key[i][0]) == 0)
            return by_key[i][1];
    return NULL;
}

json_t *view_columns(const struct report *report, enum view_style style) {
    static const char *const types[] = {
        [COL_TEXT] = "text",       [COL_NAME] = "name",    [COL_NOTE] = "note",
        [COL_PROSE] = "prose",     [COL_LINES] = "lines",  [COL_COUNT] = "count",
        [COL_NUMBER] = "number",   [COL_BYTES] = "bytes",  [COL_DURATION] = "duration",
        [COL_PERCENT] = "percent", [COL_ID] = "id",        [COL_BOOL] = "bool",
        [COL_JSON] = "json",       [COL_FRAMES] = "frames"};
    json_t *columns = json_array();
    for (const struct column *column = report->columns; column->type; column++)
        if (style != VIEW_DATA || column_is_data(column))
            json_array_append_new(
                columns, JSON_OBJECT({"name", json_string(column->name)},
                                     {"type", json_string(types[column->type])},
                                     {"heading", json_string(column->heading)},
                                     {"names", json_string(view_column_names(column))},
                                     {"is_sortable", json_boolean(report_sort_key(report, column))},
                                     {"sort_key", json_string(report_sort_key(report, column))},
                                     {"is_optional", json_boolean(column->flags & OPTIONAL)},
                                     {"is_change", json_boolean(column->flags & IS_CHANGE)}));
    return columns;
}

static void begin(struct output *out) {
    json_t *warnings = json_array();
    for (size_t i = 0; output_warning(out, i); i++)
        json_array_append_new(warnings, json_string(output_warning(out, i)));
    json_with(((struct viewer *)out)->view,
              JSON_MEMBERS({"source", json_incref(out->source)},
                           {"old_source", json_incref(out->old_source)}, {"warnings", warnings},
                           {"tables", json_array()}));
}

static void keep_row(struct output *out, json_t *row) {
    json_array_append(out->held_rows, row);
}

static void end_table(struct output *out, int64_t omitted, const char *remark) {
    const struct viewer *viewer = (struct viewer *)out;
    const struct report *report = out->report;
    json_array_append_new(
        json_object_get(viewer->view, "tables"),
        JSON_OBJECT(
            {"name", json_string(report->name)}, {"title", json_string(report->title)},
            {"columns", view_columns(report, viewer->style)}, {"rows", json_copy(out->held_rows)},
            {"offset", json_integer(report->is_list ? 0 : out->offset)},
            {"omitted", json_integer(omitted)},
            {"omitted_is_minimum", json_boolean(out->has_uncounted_rows)},
            {"is_list", json_boolean(report->is_list)}, {"is_tree", json_boolean(out->is_tree)},
            {"match", json_string(out->match)}, {"note", json_string(out->note)},
            {"remark", json_string(remark)}, {"figures", json_incref(out->figures)}));
}

json_t *view_of(struct workspace *workspace, const struct request *request, enum view_style style,
                struct error *err) {
    struct output_format format = {.name = "view",
                                   .for_people = style != VIEW_DATA,
                                   .is_page = style == VIEW_FIGURES,
                                   .begin = begin,
                                   .row = keep_row,
                                   .end_table = end_table};
    json_auto_t *view = json_object();
    struct viewer viewer = {{&format}, style, view};
    return workspace_run(workspace, request, &viewer.out, err) ? json_incref(view) : NULL;
}
