#include "base/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/os.h"
#include "base/units.h"

enum { BAR_CELLS = 20 };
#define REDRAW_SECONDS 0.1

struct progress {
    const char *phase;
    enum progress_unit unit;
    uint64_t total;
    double started, drawn;
    int drawn_width;
    bool is_hidden;
    progress_hearer *hear; /* or NULL */
    void *context;
};

static double now(void) {
    return (double)os_now_ns() / 1e9;
}

static struct short_text bar(uint64_t done, uint64_t total) {
    struct short_text out;
    int percent = (int)(min_u64(done, total) * 100 / total);
    snprintf(out.text, sizeof out.text, "[%-*.*s] %3d%%", BAR_CELLS, percent * BAR_CELLS / 100,
             "####################", percent);
    return out;
}

static struct short_text rate(const struct progress *progress, uint64_t done) {
    struct short_text out = {{0}};
    double seconds = now() - progress->started;
    if (done == 0 || seconds <= 0)
        return out;
    double per_second = (double)done / seconds;
    if (progress->unit == PROGRESS_BYTES)
        snprintf(out.text, sizeof out.text, "%.20s/s", units_bytes((int64_t)per_second).text);
    else
        snprintf(out.text, sizeof out.text, "%.1f M objects/s", per_second / 1e6);
    return out;
}

static void draw(struct progress *progress, uint64_t done) {
    struct short_text amount = {{0}};
    if (progress->total)
        amount = bar(done, progress->total);
    else if (done)
        amount = units_bytes((int64_t)done);
    char line[160];
    int width = snprintf(line, sizeof line, "%-22s %s  %s", progress->phase, amount.text,
                         rate(progress, done).text);
    int room = os_terminal_columns(STDERR_FILENO) - 1;
    if (width < progress->drawn_width)
        width = progress->drawn_width;
    if (width > room)
        width = room;
    fprintf(stderr, "\r%-*.*s", width, width, line);
    progress->drawn_width = width;
}

static void show(struct progress *progress, uint64_t done) {
    if (progress->hear)
        progress->hear(progress->context, progress->phase, done, progress->total);
    if (!progress->is_hidden)
        draw(progress, done);
    progress->drawn = now();
}

struct progress *progress_heard_by(progress_hearer *hear, void *context) {
    struct progress *progress = malloc(sizeof *progress);
    if (progress)
        *progress = (struct progress){.is_hidden = true, .hear = hear, .context = context};
    return progress;
}

struct progress *progress_also_heard_by(struct progress *drawn, progress_hearer *hear,
                                        void *context) {
    if (!drawn)
        return progress_heard_by(hear, context);
    drawn->hear = hear;
    drawn->context = context;
    return drawn;
}

struct progress *progress_new(void) {
    return isatty(STDERR_FILENO) ? calloc(1, sizeof(struct progress)) : NULL;
}

void progress_phase(struct progress *progress, const char *name, enum progress_unit unit,
                    uint64_t total) {
    if (!progress)
        return;
    progress->phase = name;
    progress->unit = unit;
    progress->total = total;
    progress->started = now();
    show(progress, 0);
}

void progress_update(struct progress *progress, uint64_t done) {
    if (progress && progress->phase && now() - progress->drawn >= REDRAW_SECONDS)
        show(progress, done);
}

void progress_clear(struct progress *progress) {
    if (!progress || !progress->drawn_width)
        return;
    fprintf(stderr, "\r%*s\r", progress->drawn_width, "");
    progress->drawn_width = 0;
}

void progress_free(struct progress *progress) {
    progress_clear(progress);
    free(progress);
}
