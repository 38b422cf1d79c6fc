/* The tables of a text file: samples, times, sites and monitors. */
#include <inttypes.h>
#include <stdio.h>

#include "parse/text/text.h"

#define MAX_TOTAL_MS ((uint64_t)1 << 36) /* two years: beyond that, a counter has run wild */
enum { NS_PER_MS = 1000000, FIRST_MADE_UP_TRACE = 1 };

/* The original agent divides milliseconds by a million as if they were nanoseconds. A later release
 * may have mended that, so it is undone only if the threads had that long to wait. */
static uint64_t true_monitor_total(struct text_parser *text, const char *line) {
    const struct scan *scan = text->parser->scan;
    uint64_t now = date_ending(line), total = min_u64(text->total, MAX_TOTAL_MS);
    uint64_t available_ms = now >= scan->time_ms && scan->time_ms
                                ? (now - scan->time_ms + 1000) * text->catalog->threads.count
                                : 0;
    if (text->is_jvmpi || text->catalog->is_ours || !total || total > available_ms / NS_PER_MS)
        return total;
    findings_add(text->catalog->findings, FINDING_MONITOR_SCALE, text->lines.number, 1,
                 "The total time of monitors is given as %" PRIu64 " ms", total);
    return total * NS_PER_MS;
}

void read_table_start(struct text_parser *text, const char *line) {
    struct catalog *catalog = text->catalog;
    text->total = decimal_after(line, "(total =");
    text->sum = text->rank = 0;
    if (take(&line, "CPU SAMPLES BEGIN")) {
        text->section = IN_SAMPLES;
        catalog->has_samples = true;
    } else if (take(&line, "CPU TIME (ms) BEGIN")) {
        text->section = IN_TIMES;
    } else if (take(&line, "MONITOR TIME BEGIN")) {
        text->section = IN_MONITOR_TIMES;
        text->total = true_monitor_total(text, line);
    } else if (take(&line, "SITES BEGIN")) {
        text->section = IN_SITES;
        catalog->has_sites = true;
        catalog->sites.count = 0;
        catalog->site_totals = (struct site){0};
    }
}

/* The decimal mark is that of the writer's locale. */
static bool take_share(const char **line, double *share) {
    uint64_t whole, fraction = 0;
    double unit = 1;
    take_blanks(line);
    bool is_negative = take(line, "-"); /* from a counter that overflowed */
    if (take(line, "nan%") || take(line, "NaN%") || take(line, "inf%")) {
        *share = 0;
        return true;
    }
    if (!take_decimal(line, &whole))
        return false;
    const char *start = *line + 1;
    if ((take(line, ".") || take(line, ",")) && take_decimal(line, &fraction))
        for (const char *digit = start; digit < *line; digit++)
            unit *= 10;
    *share = is_negative || whole > 100 ? 0 : ((double)whole + (double)fraction / unit) / 100;
    return take(line, "%");
}

static bool take_numbers(const char **line, uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool is_negative = take_blanks(line) && take(line, "-"); /* 32 bits, printed with a sign */
        if (!take_decimal(line, &numbers[i]) || (**line && !is_blank(**line)))
            return false;
        numbers[i] = is_negative ? (uint32_t)-numbers[i] : min_u64(numbers[i], (uint64_t)1 << 48);
    }
    return take_blanks(line);
}

static void add_trace(struct text_parser *text, uint32_t serial, const uint64_t *frames,
                      uint32_t depth) {
    struct catalog *catalog = text->catalog;
    struct trace trace = {
        .serial = serial, .depth = depth, .first_frame = catalog->trace_frames.count};
    for (uint32_t i = 0; i < depth; i++)
        (void)VEC_PUSH(catalog->trace_frames, text->err, frames[i]);
    catalog_add_trace(catalog, trace, text->err);
}

/* A row names its method, which is better than nothing where its trace is missing. */
static void require_trace(struct text_parser *text, uint32_t serial, const char *method) {
    if (!serial || text->catalog->omits_stacks ||
        map_get(&text->catalog->trace_by_serial, serial) != MAP_MISSING)
        return;
    findings_add(text->catalog->findings, FINDING_SAMPLE_TRACE, text->lines.number, 1,
                 "A row has trace %u, which does not exist", serial);
    bool has_method = strchr(method, '.') && text->section != IN_MONITOR_TIMES;
    uint64_t frame = has_method ? frame_of_method(text, method, strlen(method)) : 0;
    add_trace(text, serial, &frame, has_method);
}

static bool read_site(struct text_parser *text, const char *line) {
    struct catalog *catalog = text->catalog;
    uint64_t n[5];
    if (!take_numbers(&line, n, COUNT_OF(n)) || !line[0])
        return false;
    struct site site = {.class_serial = catalog_class_named(catalog, line, strlen(line), text->err),
                        .trace = (uint32_t)n[4],
                        .live_bytes = n[0],
                        .live_objects = n[1],
                        .allocated_bytes = n[2],
                        .allocated_objects = n[3],
                        .position = text->lines.number};
    catalog->site_totals.live_bytes += n[0];
    catalog->site_totals.live_objects += n[1];
    catalog->site_totals.allocated_bytes += n[2];
    catalog->site_totals.allocated_objects += n[3];
    (void)VEC_PUSH(catalog->sites, text->err, site);
    return true;
}

/* A row of times has only its share of the total. */
static bool read_counted_row(struct text_parser *text, const char *line, double share) {
    uint64_t n[2];
    if (!take_numbers(&line, n, COUNT_OF(n)))
        return false;
    uint32_t trace = (uint32_t)n[1];
    uint64_t ns =
        (uint64_t)(share * (double)min_u64(text->total, MAX_TOTAL_MS) * (double)NS_PER_MS + 0.5);
    require_trace(text, trace, line);
    text->sum += n[0];
    if (text->section == IN_SAMPLES) {
        (void)VEC_PUSH(text->catalog->samples, text->err,
                       (struct sample){trace, n[0], text->lines.number});
    } else if (text->section == IN_TIMES) {
        extension_row(&text->rows, "time", "ill", trace, n[0], ns);
    } else {
        AUTO_FREE char *name = strndup(line, strcspn(line, line[0] == '"' ? "(" : " \t"));
        extension_row(&text->rows, "monitor-more", "isll", trace, name ? name : "", n[0], ns);
    }
    return true;
}

/* A writer's cutoff takes only the last rows. An unreadable row has been reported as that. */
static void check_rank(struct text_parser *text, uint64_t rank) {
    struct findings *findings = text->catalog->findings;
    if (rank > text->rank + 1 && !findings->of[FINDING_BAD_LINE].count) {
        findings_add(findings, FINDING_ROWS_MISSING, text->lines.number, rank - text->rank - 1,
                     "The rows before rank %" PRIu64 " are not all there", rank);
        parser_damage(text->parser, "rows are missing before line %" PRIu64, text->lines.number);
    }
    text->rank = rank;
}

bool read_table_line(struct text_parser *text, const char *line) {
    uint64_t rank;
    double share, so_far;
    if (take_decimal(&line, &rank)) {
        if (!take_share(&line, &share) || !take_share(&line, &so_far))
            return false;
        check_rank(text, rank);
        return text->section == IN_SITES ? read_site(text, line)
                                         : read_counted_row(text, line, share);
    }
    if (!take(&line, "CPU SAMPLES END") && !take(&line, "CPU TIME (ms) END") &&
        !take(&line, "SITES END") && !take(&line, "MONITOR TIME END"))
        return take(&line, "rank") || take(&line, "percent");
    text->catalog->position = text->section_line;
    if (text->section == IN_SAMPLES)
        catalog_check_total(text->catalog, "CPU samples", text->total, text->sum);
    text->section = IN_NONE;
    return true;
}

/* Only the stand-ins for a method have a space in them. */
static size_t method_length(const char *text) {
    return text[0] == '<' && strchr(text, '>') ? strcspn(text, ">") + 1 : strcspn(text, " \t");
}

/* Each row becomes a trace of its own. Its time includes that of the method's callees. */
bool read_old_row(struct text_parser *text, const char *line) {
    uint64_t calls, ms, frames[2];
    const char *methods[2];
    size_t lengths[2];
    if (line[0] == '#') { /* tables of the heap follow in the oldest files */
        text->section = IN_NONE;
        return true;
    }
    if (!take_numbers(&line, &calls, 1))
        return false;
    for (size_t i = 0; i < 2; i++, take_blanks(&line))
        line += lengths[i] = method_length(methods[i] = line);
    if (!take_numbers(&line, &ms, 1) || line[0])
        return false;
    uint32_t depth = methods[1][0] == '<' || methods[1][0] == '?' ? 1 : 2;
    for (size_t i = 0; i < depth; i++)
        frames[i] = frame_of_method(text, methods[i], lengths[i]);
    uint32_t serial = FIRST_MADE_UP_TRACE + (uint32_t)text->catalog->traces.count;
    add_trace(text, serial, frames, depth);
    extension_row(&text->rows, "inclusive-time", "ill", serial, calls,
                  min_u64(ms, MAX_TOTAL_MS) * NS_PER_MS);
    return true;
}

static const char *thread_state(const char *status) {
    static const char *const names[][2] = {{"R", "running"},   {"CW", "waiting"}, {"MW", "blocked"},
                                           {"SL", "sleeping"}, {"ZO", "ended"},   {"NS", "new"}};
    const char *last = strrchr(status, '|') ? strrchr(status, '|') + 1 : status;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(last, names[i][0]) == 0)
            return names[i][1];
    return "unknown";
}

static void add_locks(struct text_parser *text, const char *threads, const char *relation) {
    for (; (threads = strstr(threads, "thread ")); threads++)
        extension_row(&text->rows, "lock", "liss", decimal_after(threads, "thread "),
                      text->monitor_count, text->monitor_class, relation);
}

bool read_monitor_line(struct text_parser *text, const char *line) {
    uint64_t serial;
    if (take(&line, "MONITOR DUMP END")) {
        text->section = IN_NONE;
    } else if (take(&line, "MONITOR ") || take(&line, "RAW MONITOR ")) {
        int length = (int)strcspn(line, line[0] == '"' ? "(" : "; \t"),
            wrapped = line[0] == 'L' && line[length] == ';';
        snprintf(text->monitor_class, sizeof text->monitor_class, "%.*s",
                 length - wrapped + (line[0] == '[' && line[length] == ';'), line + wrapped);
        text->monitor_count++;
    } else if (take(&line, "owner:")) {
        add_locks(text, line, "owns");
    } else if (take(&line, "waiting to enter:")) {
        add_locks(text, line, "enters");
    } else if (take(&line, "waiting to be notified:")) {
        add_locks(text, line, "awaits");
    } else if (take(&line, "THREAD ") && take_decimal(&line, &serial) && strstr(line, "status: ")) {
        extension_row(&text->rows, "thread-state", "lls", serial, decimal_after(line, "trace"),
                      thread_state(strstr(line, "status: ") + strlen("status: ")));
    } else {
        return false;
    }
    return true;
}
