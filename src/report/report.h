/* A report is one entry in a table: a name, columns and a source of rows. The entry gives it its
 * flag, its help, sorting, filters and every output format. */
#pragma once

#include <jansson.h>

#include "store/sql.h"

enum column_type {
    COL_NONE,
    COL_TEXT,
    COL_NAME,     /* the text that a row is about: it is indented in a tree, and shortened to fit */
    COL_NOTE,     /* in a list, text that follows the value before it */
    COL_PROSE,    /* sentences, which text puts below their row */
    COL_LINES,    /* a list of strings, which text puts below its row; not from a query */
    COL_COUNT,    /* "1,234" for people */
    COL_NUMBER,   /* a serial or the like */
    COL_BYTES,    /* "1.5 MiB" for people */
    COL_DURATION, /* nanoseconds; "1.5 s" for people */
    COL_PERCENT,
    COL_ID, /* "0x…" */
    COL_BOOL,
    COL_JSON,   /* the query gives JSON text, and the row its value */
    COL_FRAMES, /* the query gives a trace's serial, and the row its frames as a list of strings */
};

enum { MAX_COLUMNS = 2000 }; /* SQLite's own limit */

enum column_flag {
    FOR_PEOPLE = 1,    /* in text and HTML only */
    OPTIONAL = 2,      /* left out where the terminal is narrow */
    BRIEF = 4,         /* a list's line that the overview shows too */
    NEEDS_GRAPH = 8,   /* --quick leaves it null */
    IS_CHANGE = 16,    /* a page marks it as more or less */
    KEEPS_END = 32,    /* parts joined by " → ": a narrow terminal gets the last ones */
    NAMES_THREAD = 64, /* though its key does not say so */
    IS_VALUE = 128,    /* it shows what is in a field or a string, which may be a secret */
};

#define COL_END NULL /* the name in the entry after the last column */

struct column {
    const char *name; /* the key, and the query's name for it */
    enum column_type type;
    const char *heading; /* NULL for a column that text and HTML leave out */
    unsigned flags;
};

enum filter { FILTER_CLASS, FILTER_METHOD, FILTER_THREAD, FILTER_LIMIT };
extern const char *const filter_names[FILTER_LIMIT];

struct objects;
struct request;
struct workspace;
struct listing;       /* see listing.h */
struct figure_source; /* see figures/figures.h */
typedef bool figure_maker(const struct figure_source *source, json_t *figures, struct error *err);

struct report {
    const char *name, *title, *help;
    const char *argument; /* what its flag takes, if anything; the query gets it as :argument */
    const struct column *columns;

    /* Its rows come from this function, which heeds these filters, or else from `sql`. */
    void (*list)(struct listing *listing);
    bool filters[FILTER_LIMIT];
    bool takes_values;              /* it shows values only with --values */
    bool takes_range, takes_native; /* see scope.h */
    bool takes_under;               /* `list` heeds the listing's `under` */
    /* With both, `sql` answers unless there is --under, or this says that it cannot. */
    bool (*needs_list)(sqlite3 *db, const struct request *request, struct error *err);

    /* The filters arrive as :class, :method and :thread, and are NULL unless given. :rows is the
     * row limit, or 0 where rows must not be merged to meet it; :people and :brief are those of the
     * output, and :values, :native and :withheld are the request's. :matching says that rows will
     * be searched, so none may stand for several. functions.h has the functions. */
    const char *sql;
    const char *order;        /* must leave no ties */
    const char *tree_order;   /* for a tree with a `depth`: how the chosen rows are listed */
    const char *unlisted_sql; /* counts rows that the database left out, or NULL */
    const char *note_sql;     /* "(a), (b)": sentences, or NULLs, to read with the rows */
    const struct report *companions[2]; /* shown with it, in formats that name their tables */
    /* Gives the report that text shows in its place, unless there is --sort or --match; or NULL. */
    const struct report *(*in_text)(const char *argument);
    /* Gives the report to run in its place, with the same keys. It may refuse, but never gives
     * NULL. */
    const struct report *(*variant)(struct workspace *workspace, const struct request *request,
                                    const char *argument, struct error *err);
    figure_maker *figures; /* for a page; or NULL */

    const char *refusal_sql; /* gives a sentence if the argument is wrong; or NULL */
    /* After that, this may refuse it too, in the objects' error; or NULL. */
    void (*check)(struct objects *objects, const struct request *request, const char *argument);
    const char *present_sql; /* whether the file has data for it; NULL for always */
    const char *absent;      /* what to say if it has not */
    const char *no_match;    /* what to say if the filters leave nothing; NULL for the usual */
    /* Its own default limit, if it has so many rows that it is shown only by name or on a page. */
    int64_t usual_rows;
    bool is_list; /* one row, which people see as a list of headings and values */
    bool in_overview;
    const char *urgent_sql; /* where this is true, it is in the overview even so */
    bool
        yields_to_problems; /* the overview in text leaves it out, since --problems says the same */
    bool in_page;           /* though it reads objects, it is quick and shows no values */
    bool streams;           /* its rows may be countless, so no format holds them all */
    bool reads_objects;     /* so it takes longer, and is shown only if it is named */
    bool reads_results;     /* those of results.h */
    bool rests_on_paths;    /* it says nothing true of a heap whose paths are lost */
    bool is_quick;          /* works without the graph */
};

/* A value of the property table, for a query. */
#define PROPERTY(name) " (SELECT value FROM property WHERE name = '" name "') "

/* The markers under which our agent samples the threads that run no Java. */
#define JVM_MARKERS " ('<gc>', '<jit>', '<vm>') "
bool is_jvm_marker(const char *method);

#define ALL_SAMPLES                                                                                \
    " coalesce((SELECT sum(samples) FROM sample), (SELECT sum(samples * is_leaf) FROM method_count)) "
#define RECORDED_MS                                                                                \
    " coalesce((SELECT until_ms - from_ms FROM recording), (SELECT max(time_ms) - min(time_ms) FROM system_reading)) "
/* Of the CPU time that the JVM used. The agent of release 1.0.0 tells that only in its readings. */
// clang-format off
#define COVERED_PERCENT \
    " (SELECT 100.0 * coalesce(" PROPERTY("sampled_cpu_ns") ", (SELECT sum(samples) FROM sample) *" PROPERTY("interval_ns") ") /" \
         PROCESS_CPU_NS "WHERE" PROPERTY("cpu") "= 'samples' AND" PROPERTY("range") "IS NULL) "
#define PROCESS_CPU_NS \
    " coalesce(" PROPERTY("process_cpu_ns") ", (SELECT max(jvm_user_ns + jvm_system_ns) - min(jvm_user_ns + jvm_system_ns)" \
    "   FROM system_reading WHERE" PROPERTY("range") "IS NULL)) "
// clang-format on
#define NO_ROOTS_NOTE                                                                                      \
    "((SELECT 'Retained sizes and reachability are missing, because the dump breaks off before its roots." \
    " --dominators estimates what the static fields hold.' FROM source"                                    \
    "  WHERE partial AND EXISTS (SELECT 1 FROM finding WHERE code = 'roots-missing')))"

// clang-format off
#define UNPROBED_NOTE \
    "((SELECT printf('Left without probes: %s%s.', value, iif(" PROPERTY("unprobed_classes") "+" PROPERTY("unprobed_methods") "> 5," \
    "  printf(', and more: %,d classes and %,d methods in all'," PROPERTY("unprobed_classes") "," PROPERTY("unprobed_methods") "), ''))" \
    "  FROM property WHERE name = 'unprobed_examples'))"
// clang-format on

#define BOTH_HAVE(table)                                                                           \
    "SELECT EXISTS (SELECT 1 FROM old." table ") AND EXISTS (SELECT 1 FROM main." table ")"
#define HAS_HEAP "SELECT count(*) FROM heap"
#define NO_HEAP "This file holds no heap dump."

/* The first is a summary, which is shown whenever none is named. */
struct report_set {
    const struct report *const *reports;
    size_t count;
};

bool report_takes_filter(const struct report *report, enum filter filter);
/* Whether the file has data for the report. */
bool report_is_present(sqlite3 *db, const struct report *report, struct error *err);
const struct column *column_named(const struct column *columns, const char *name); /* or NULL */
/* NULL unless rows can be sorted by a column of that name. */
const struct column *report_sort_column(const struct report *report, const char *name);
/* What to sort by to put one of the report's columns in order; NULL if there is nothing. */
const char *report_sort_key(const struct report *report, const struct column *column);

static inline bool column_is_text(const struct column *column) {
    return column->type == COL_TEXT || column->type == COL_NAME || column->type == COL_NOTE ||
           column->type == COL_PROSE;
}

/* People see it below its row. */
static inline bool column_is_detail(const struct column *column) {
    return column->type == COL_FRAMES || column->type == COL_LINES || column->type == COL_PROSE;
}

static inline bool column_is_data(const struct column *column) {
    return !(column->flags & FOR_PEOPLE);
}
