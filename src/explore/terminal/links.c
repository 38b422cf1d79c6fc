#include "explore/terminal/links.h"

#include "report/reports/reports.h"
#include "report/time_text.h"

const struct tab tabs[] = {
    {"object", "Fields", "object", "object"},
    {"object", "Entries", "entries", "entries"},
    {"object", "Retains", "retains", "retains"},
    {"object", "Referrers", "referrers", "referrers"},
    {"object", "Paths", "paths", "paths"},
    {"object", "Retained by", "retained-by", "retained-by"},
    {"class", "Instances", "instances", "instances", true},
    {"class", "Statics", "object", "object", true},
    {"class", "Paths", "paths", "paths"},
    {"class", "Allocated at", "sites", "class"},
    {"thread", "Stack", "stack", "stack", true},
    {"thread", "Locals", "locals", "thread"},
    {"thread", "Thread-locals", "thread-locals", "thread"},
    {"thread", "All locks", "locks"},
    {"thread", "Calls", "call-tree", "thread"},
    {"method", "Callers", "callers", "callers"},
    {"method", "Callees", "callees", "callees"},
    {"method", "Stacks", "cpu", "method"},
    {"method", "Allocations", "sites", "method"},
    {"method", "Locals", "locals", "method"},
    {"calls", "Top down", "call-tree"},
    {"calls", "Inverted", "call-tree", "inverted"},
    {"calls", "By thread", "call-tree", "by-thread"},
    {NULL},
};

const struct home homes[] = {
    {"Problems", "problems", ""},
    {"Tree", "retains", "heap"},
    {"Classes", "histogram", ""},
    {"Threads", "threads", ""},
    {"Calls", "call-tree", "all", "calls"},
    {"Timeline", "timeline", ""},
    {NULL},
};

json_t *link_to_report(const char *title, const char *report, const char *argument) {
    return JSON_OBJECT({"title", json_string(title)}, {"report", json_string(report)},
                       {"flags", JSON_OBJECT({report, json_string(argument)})});
}

json_t *link_to_home(const struct home *home) {
    json_t *link = home->subject ? link_to_subject(home->subject, "", home->title, NULL)
                                 : link_to_report(home->title, home->report, home->argument);
    return json_with(link, JSON_MEMBERS({"is_home", json_true()}));
}

/* After "=" a name is no pattern; what --object takes is none anyway. */
static json_t *value_for(const json_t *link, const struct tab *tab) {
    if (text_at(link, "id") && tab->takes_id)
        return json_string(text_at(link, "id"));
    bool is_exact = is_text(tab->subject, "calls") || is_text(tab->subject, "object") ||
                    is_text(tab->flag, "object");
    return json_sprintf("%s%s", is_exact ? "" : "=", text_at(link, "name"));
}

json_t *link_to_tab(const json_t *link, const struct tab *tab) {
    bool is_calls = is_text(tab->report, "call-tree");
    json_t *flags = JSON_OBJECT({tab->report, json_string(is_calls ? "all" : "")});
    if (tab->flag)
        json_object_set_new(flags, tab->flag, value_for(link, tab));
    if (is_calls && link_flag(link, "weight"))
        json_object_set_new(flags, "weight", json_string(link_flag(link, "weight")));
    return json_with(json_copy((json_t *)link),
                     JSON_MEMBERS({"report", json_string(tab->report)}, {"flags", flags},
                                  {"tab", json_integer(tab - tabs)}, {"replaces", NULL}));
}

json_t *link_to_subject(const char *subject, const char *name, const char *title,
                        const char *report) {
    json_auto_t *bare = JSON_OBJECT({"title", json_string(title)},
                                    {"subject", json_string(subject)}, {"name", json_string(name)});
    for (const struct tab *tab = tabs; tab->subject && name; tab++)
        if (is_text(subject, tab->subject) && (!report || is_text(report, tab->report)))
            return link_to_tab(bare, tab);
    return NULL;
}

json_t *link_with(const json_t *link, const char *flag, const char *value) {
    json_t *flags = json_copy(json_object_get(link, "flags"));
    if (value)
        json_object_set_new(flags, flag, report_text(value, &(struct error){0}));
    else
        json_object_del(flags, flag);
    return json_with(json_copy((json_t *)link), JSON_MEMBERS({"flags", flags}, {"replaces", NULL}));
}

json_t *link_of_cell(const char *names, const char *text) {
    static const char class_object[] = "class ";
    if (!text || (text[0] == '<' && is_text(names, "class"))) /* such as <synchronized> */
        return NULL;
    if (is_text(names, "class") && strncmp(text, class_object, strlen(class_object)) == 0)
        text += strlen(class_object);
    if (!is_text(names, "frame"))
        return link_to_subject(names, text, text, NULL);
    json_auto_t *method = json_stringn(text, strcspn(text, "("));
    return link_to_subject("method", json_string_value(method), json_string_value(method), NULL);
}

json_t *link_to_object_of(const json_t *row, const char *report) {
    const char *id = text_at(row, "id"), *described = text_at(row, "class_object"),
               *name = described ? described : text_at(row, "class");
    json_auto_t *title = json_sprintf("%s%s%s%s", described ? "class " : "", name ? name : "",
                                      name ? " " : "", id ? id : "");
    return link_to_subject("object", id, json_string_value(title), report);
}

/* Names repeat, so a link goes by an id where it can. Takes the link; either may be NULL. */
static json_t *with_id(json_t *link, const char *id) {
    if (!link || !id)
        return link;
    json_auto_t *known = json_with(link, JSON_MEMBERS({"id", json_string(id)}));
    return link_to_tab(known, &tabs[integer_at(known, "tab")]);
}

json_t *link_to_named(const json_t *columns, const json_t *row, const char *names) {
    json_t *link = NULL;
    for (size_t i = 0; i < json_array_size(columns) && !link; i++) {
        const json_t *column = json_array_get(columns, i);
        if (is_text(text_at(column, "names"), names))
            link = link_of_cell(names, text_at(row, text_at(column, "name")));
    }
    const char *id = is_text(names, "class") ? text_at(row, "class_id")
                     : is_text(names, "thread") && json_object_get(row, "serial")
                         ? text_at(row, "id")
                         : NULL;
    return with_id(link, id);
}

json_t *link_to_live_objects(const json_t *row) {
    json_auto_t *traces = integer_at(row, "live_objects")
                              ? json_sprintf("%lld", (long long)integer_at(row, "trace"))
                              : json_incref(json_object_get(row, "traces"));
    if (!json_is_string(traces) || !text_at(row, "class"))
        return NULL;
    json_auto_t *name = json_sprintf("=%s", text_at(row, "class")),
                *all = link_to_report("Live objects", "allocated-at", json_string_value(traces));
    return link_with(all, "class", json_string_value(name));
}

json_t *link_to_classes(const json_t *row) {
    const char *jar = text_at(row, "jar"), *id = text_at(row, "id");
    if (!integer_at(row, "classes") || (!jar && !json_object_get(row, "pins")))
        return NULL;
    return link_to_report(jar ? jar : "Its classes", "classes", jar ? jar : id ? id : "boot");
}

json_t *link_below(const json_t *link, const json_t *row) {
    const char *report = text_at(link, "report"), *open = text_at(row, "open");
    if (!open)
        return NULL;
    json_auto_t *object = link_to_object_of(row, report), *whole = link_with(link, "match", NULL);
    json_t *below = json_with(link_with(whole, report, open), JSON_MEMBERS({"is_home", NULL}));
    if (is_text(report, "call-tree"))
        return json_with(below, JSON_MEMBERS({"title", json_string(text_at(row, "name"))}));
    if (is_text(link_flag(object, report), open)) {
        json_object_set(object, "flags", json_object_get(below, "flags"));
        json_decref(below);
        return json_incref(object);
    }
    const char *name = text_at(row, "class");
    return json_with(below, JSON_MEMBERS({"subject", NULL},
                                         {"title", json_sprintf("all %s", name ? name : "")}));
}

/* The report that says more of a problem, where that is not about one object. */
static json_t *link_of_problem(const json_t *row) {
    static const char *const reports[][3] = {{"deadlock", "Locks", "locks"},
                                             {"threads", "Threads", "threads"},
                                             {"backlog", "Backed-up queues", "queues"},
                                             {"class-loaders", "Class loaders", "loaders"},
                                             {"off-heap", "Off-heap memory", "off-heap"}};
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (is_text(text_at(row, "kind"), reports[i][0]))
            return link_to_report(reports[i][1], reports[i][2], "");
    return link_to_object_of(row, NULL);
}

static bool has_story(const json_t *columns, const json_t *row) {
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        if (text_at(column, "heading") &&
            json_array_size(json_object_get(row, text_at(column, "name"))))
            return true;
    }
    return false;
}

/* What a row is about, in any report. */
static json_t *link_of_subject(const json_t *columns, const json_t *row) {
    static const char *const named[] = {"class", "method", "thread", "frame"};
    const char *weight = text_at(row, "weight");
    json_t *found = is_text(weight, "live") || is_text(weight, "allocated")
                        ? link_to_live_objects(row)
                        : link_to_classes(row);
    for (size_t i = 0; i < COUNT_OF(named) && !found; i++)
        if (is_text(text_at(row, "kind"), named[i]))
            found = with_id(link_of_cell(named[i], text_at(row, named[i])), text_at(row, "id"));
    found = found ? found : link_to_object_of(row, NULL);
    for (size_t i = 0; i < COUNT_OF(named) && !found && !json_object_get(row, "id"); i++)
        found = link_to_named(columns, row, named[i]);
    return found;
}

/* What ran in an interval; or what was allocated or waited, if nothing did. */
static json_t *link_to_interval(const json_t *row) {
    int64_t start_ms = integer_at(row, "start_ms");
    struct short_text from = seconds_text(start_ms),
                      until = seconds_text(start_ms + integer_at(row, "duration_ms"));
    const char *report = integer_at(row, "samples")           ? "methods"
                         : integer_at(row, "allocated_bytes") ? "sites"
                         : integer_at(row, "waited_ns")       ? "monitors"
                                                              : NULL;
    if (!report)
        return NULL;
    json_auto_t *title = json_sprintf("%s to %s", from.text, until.text),
                *whole = link_to_report(json_string_value(title), report, ""),
                *later = link_with(whole, "from", from.text);
    return link_with(later, "until", until.text);
}

json_t *link_in_scope(json_t *link, const json_t *origin) {
    static const char *const flags[] = {"from", "until", "native"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *value = link_flag(origin, flags[i]);
        if (!value || link_flag(link, flags[i]) || !link_takes(link, flags[i], value))
            continue;
        json_auto_t *before = link;
        link =
            json_with(link_with(before, flags[i], value),
                      JSON_MEMBERS({"replaces", json_incref(json_object_get(before, "replaces"))}));
    }
    return link;
}

json_t *link_of_row(const json_t *link, const json_t *columns, const json_t *row) {
    const char *report = text_at(link, "report"), *id = text_at(row, "id");
    if (is_text(report, "problems"))
        return link_of_problem(row);
    if (is_text(report, "timeline"))
        return link_to_interval(row);
    if (is_text(report, "threads"))
        return link_to_named(columns, row, "thread");
    if (is_text(report, "stack") && !is_text(text_at(row, "kind"), "frame"))
        return link_to_object_of(row, NULL);
    if (is_text(report, "retained-by"))
        return link_to_object_of(row, "retains");
    if (is_text(report, "callers") || is_text(report, "callees")) {
        const char *method = text_at(row, is_text(report, "callers") ? "caller" : "callee");
        return link_to_subject("method", method, method, report);
    }
    if (text_at(row, "open"))
        return link_below(link, row);
    bool is_itself = id && is_text(link_flag(link, "object"), id);
    return is_itself || has_story(columns, row) ? NULL : link_of_subject(columns, row);
}

bool question_of_flags(const json_t *flags, struct question *question, struct error *err) {
    const char *flag;
    const json_t *value;
    *question = (struct question){.set = &file_reports};
    json_object_foreach ((json_t *)flags, flag, value) {
        if (!question_set(question, flag, json_string_value(value), err))
            return false;
    }
    return true;
}

bool link_takes(const json_t *link, const char *flag, const char *value) {
    json_auto_t *tried = link_with(link, flag, value);
    struct question question;
    struct request request;
    struct error err = {0};
    return text_at(link, "report") &&
           question_of_flags(json_object_get(tried, "flags"), &question, &err) &&
           question_request(&question, &request, &err);
}
