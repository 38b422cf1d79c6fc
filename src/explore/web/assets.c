#include "explore/web/assets.h"

#include <stddef.h>

#include "base/embed.h"

/* The scripts share one scope. A class must come after the one that it extends, the views after the
 * router, and main.js last. */
#define SCRIPTS(X)                                                                                 \
    X(shared_common_js, "report/html/script/common.js")                                            \
    X(shared_address_js, "report/html/script/address.js")                                          \
    X(shared_tree_js, "report/html/script/tree.js")                                                \
    X(shared_callers_js, "report/html/script/callers.js")                                          \
    X(shared_layouts_js, "report/html/script/layouts.js")                                          \
    X(shared_heat_js, "report/html/script/heat.js")                                                \
    X(shared_drawing_js, "report/html/script/drawing.js")                                          \
    X(shared_explorer_js, "report/html/script/explorer.js")                                        \
    X(shared_chart_js, "report/html/script/chart.js")                                              \
    X(app_api_js, "explore/web/page/app/api.js")                                                   \
    X(app_answers_js, "explore/web/page/app/answers.js")                                           \
    X(app_notices_js, "explore/web/page/app/notices.js")                                           \
    X(app_router_js, "explore/web/page/app/router.js")                                             \
    X(app_navigation_js, "explore/web/page/app/navigation.js")                                     \
    X(app_keys_js, "explore/web/page/app/keys.js")                                                 \
    X(parts_links_js, "explore/web/page/parts/links.js")                                           \
    X(parts_prose_js, "explore/web/page/parts/prose.js")                                           \
    X(parts_next_js, "explore/web/page/parts/next.js")                                             \
    X(parts_paths_js, "explore/web/page/parts/paths.js")                                           \
    X(parts_controls_js, "explore/web/page/parts/controls.js")                                     \
    X(parts_scope_js, "explore/web/page/parts/scope.js")                                           \
    X(parts_panel_js, "explore/web/page/parts/panel.js")                                           \
    X(parts_cells_js, "explore/web/page/parts/cells.js")                                           \
    X(parts_branches_js, "explore/web/page/parts/branches.js")                                     \
    X(parts_rows_js, "explore/web/page/parts/rows.js")                                             \
    X(parts_grid_js, "explore/web/page/parts/grid.js")                                             \
    X(parts_figures_js, "explore/web/page/parts/figures.js")                                       \
    X(parts_objects_js, "explore/web/page/parts/objects.js")                                       \
    X(parts_treemap_js, "explore/web/page/parts/treemap.js")                                       \
    X(views_problems_js, "explore/web/page/views/problems.js")                                     \
    X(views_tree_js, "explore/web/page/views/tree.js")                                             \
    X(views_object_js, "explore/web/page/views/object.js")                                         \
    X(views_class_js, "explore/web/page/views/class.js")                                           \
    X(views_threads_js, "explore/web/page/views/threads.js")                                       \
    X(views_thread_js, "explore/web/page/views/thread.js")                                         \
    X(views_flame_js, "explore/web/page/views/flame.js")                                           \
    X(views_method_js, "explore/web/page/views/method.js")                                         \
    X(views_sites_js, "explore/web/page/views/sites.js")                                           \
    X(views_report_js, "explore/web/page/views/report.js")                                         \
    X(views_search_js, "explore/web/page/views/search.js")                                         \
    X(views_sql_js, "explore/web/page/views/sql.js")                                               \
    X(app_main_js, "explore/web/page/app/main.js")

#define STYLES(X)                                                                                  \
    X(shared_common_css, "report/html/common.css")                                                 \
    X(frame_css, "explore/web/page/style/frame.css")                                               \
    X(parts_css, "explore/web/page/style/parts.css")                                               \
    X(rows_css, "explore/web/page/style/rows.css")

#define EMBED(name, path) EMBED_TEXT(name, path);
#define NAME(name, path) name,
#define PARTS(...) ((const char *const[]){__VA_ARGS__ NULL})

SCRIPTS(EMBED)
STYLES(EMBED)
EMBED_TEXT(index_html, "explore/web/page/index.html");
EMBED_TEXT(icon_svg, "explore/web/page/icon.svg");

const struct asset assets[] = {
    {"", "text/html; charset=utf-8", PARTS(index_html, )},
    {"app.js", "text/javascript; charset=utf-8", PARTS(SCRIPTS(NAME))},
    {"app.css", "text/css; charset=utf-8", PARTS(STYLES(NAME))},
    {"icon.svg", "image/svg+xml", PARTS(icon_svg, )},
    {NULL},
};
