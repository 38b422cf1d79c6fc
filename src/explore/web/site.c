#include "explore/web/site.h"

#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "import/place.h"
#include "report/listing.h"

bool site_start(struct site *site, const char *file, const char *old_file,
                const char *const *file_flags, struct error *err) {
    *site = (struct site){file, old_file, file_flags, is_stream(file),
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    uint8_t random[TOKEN_CHARS / 2];
    if (getentropy(random, sizeof random) != 0)
        return error_errno(err, "cannot make a random token");
    for (size_t i = 0; i < sizeof random; i++)
        snprintf(site->token + 2 * i, 3, "%02x", random[i]);
    return true;
}

static struct pinned *pin(const char *file, const struct import_options *options,
                          struct error *err) {
    struct error cause = {0};
    struct pinned *pinned = pinned_open(file, options, &cause);
    if (!pinned)
        error_record(err, cause.kind, "%s: %s", file, cause.message);
    return pinned;
}

bool site_load(struct site *site, const struct import_options *options, struct error *err) {
    struct pinned *old = site->old_file ? pin(site->old_file, options, err) : NULL;
    struct pinned *pinned = error_is_set(err) ? NULL : pin(site->file, options, err);
    struct desks *desks = pinned ? desks_new(pinned, old, err) : NULL;
    pthread_mutex_lock(&site->lock);
    site->pinned = pinned;
    site->old_pinned = old;
    site->desks = desks;
    site->error = *err;
    pthread_mutex_unlock(&site->lock);
    return desks != NULL;
}

void site_end(struct site *site) {
    desks_free(site->desks);
    pinned_close(site->pinned);
    pinned_close(site->old_pinned);
}

void site_hear_progress(void *context, const char *phase, uint64_t done, uint64_t total) {
    struct site *site = context;
    pthread_mutex_lock(&site->lock);
    snprintf(site->phase, sizeof site->phase, "%s", phase);
    site->done = done;
    site->total = total;
    pthread_mutex_unlock(&site->lock);
}

static json_t *text_or_null(const char *text) {
    return text && text[0] ? report_text(text, &(struct error){0}) : NULL;
}

json_t *site_status(struct site *site) {
    pthread_mutex_lock(&site->lock);
    json_t *import = JSON_OBJECT({"phase", text_or_null(site->phase)},
                                 {"done", json_integer((json_int_t)site->done)},
                                 {"total", json_integer((json_int_t)site->total)});
    json_t *status = JSON_OBJECT({"ready", json_boolean(site->desks)},
                                 {"error", text_or_null(site->error.message)},
                                 {"file", text_or_null(site->file)},
                                 {"old_file", text_or_null(site->old_file)}, {"import", import});
    pthread_mutex_unlock(&site->lock);
    return status;
}

static struct desks *desks_or_error(struct site *site, struct error *err) {
    pthread_mutex_lock(&site->lock);
    struct desks *desks = site->desks;
    if (error_is_set(&site->error))
        error_record(err, ERROR_DAMAGED, "%s", site->error.message);
    pthread_mutex_unlock(&site->lock);
    return desks;
}

struct desks *site_desks(struct site *site) {
    return desks_or_error(site, &(struct error){0});
}

struct desks *site_await(struct site *site, const atomic_bool *cancelled, struct error *err) {
    enum { PAUSE_NS = 20 * 1000 * 1000 }; /* nothing wakes us when a request is cancelled */
    struct desks *desks = NULL;
    while (not_cancelled(cancelled, err) && !(desks = desks_or_error(site, err)) &&
           !error_is_set(err))
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    return desks;
}
