#include "agent/profile/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEAST_SLACK_BYTES = 2 << 20 };

static void start_file(struct output *output, unsigned id_size) {
    pthread_mutex_lock(output->lock);
    encoder_start(&output->encoder, output->profile, id_size);
    pthread_mutex_unlock(output->lock);
}

static bool write_profile(struct output *output, struct sink *sink, enum encoding encoding,
                          struct error *err) {
    struct writer *out = &output->encoder.out;
    for (bool more = true; more; out->bytes.count = 0) {
        pthread_mutex_lock(output->lock);
        more = encoder_step(&output->encoder, encoding);
        pthread_mutex_unlock(output->lock);
        if (!error_forward(err, &out->error) ||
            !sink_write(sink, out->bytes.items, out->bytes.count, err))
            return false;
    }
    return true;
}

/* jhat reads nothing after a heap, while people look for a text file's tables at its end. */
static bool write_content(struct output *output, struct sink *sink, enum encoding encoding,
                          const struct dump *dump, struct error *err) {
    if (!dump || !output->profile->settings.is_text)
        return write_profile(output, sink, encoding, err) && (!dump || dump_copy(dump, sink, err));
    return write_profile(output, sink, ENCODE_NAMES, err) && dump_copy_as_text(dump, sink, err) &&
           write_profile(output, sink, encoding, err);
}

static bool append(struct output *output, enum encoding encoding, const struct dump *dump,
                   struct error *err) {
    if (output->is_behind)
        return error_set(err, ERROR_RESOURCES, "an earlier write failed");
    uint64_t good_size = output->sink.size;
    output->is_behind = !write_content(output, &output->sink, encoding, dump, err);
    if (output->is_behind && !output->is_shared &&
        ftruncate(output->sink.fd, (off_t)good_size) == 0)
        output->sink.size = good_size;
    return !output->is_behind;
}

/* "java.hprof" becomes "java.NUMBER.hprof". */
static void number_path(const char *path, int number, char *numbered, size_t size) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *suffix = strstr(name, ".hprof");
    if (!suffix)
        suffix = strrchr(name, '.') ? strrchr(name, '.') : name + strlen(name);
    snprintf(numbered, size, "%.*s.%d%s", (int)(suffix - path), path, number, suffix);
}

/* Other tools read one dump in a file best, and no dump may be lost, so each gets its own. */
static bool move_dump_aside(struct output *output, struct error *err) {
    int number = 0;
    do
        number_path(output->name, ++number, output->earlier_name, sizeof output->earlier_name);
    while (access(output->earlier_name, F_OK) == 0);
    return rename(output->name, output->earlier_name) == 0 || errno == ENOENT ||
           error_errno(err, "cannot rename the earlier dump");
}

static bool rewrite(struct output *output, enum encoding encoding, const struct dump *dump,
                    struct error *err) {
    char draft[PATH_MAX + 8];
    snprintf(draft, sizeof draft, "%s.part", output->name);
    unlink(draft); /* a killed JVM's */
    struct sink sink = {open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
    if (sink.fd < 0)
        return error_errno(err, "cannot create %s", draft);
    struct stat status;
    if (fstat(output->sink.fd, &status) == 0)
        fchmod(sink.fd, status.st_mode & 0777);
    flock(sink.fd, LOCK_EX | LOCK_NB);
    start_file(output, dump ? DUMP_ID_SIZE : 4);
    output->is_behind = !(write_content(output, &sink, encoding, dump, err) &&
                          (!output->holds_dump || move_dump_aside(output, err)) &&
                          (rename(draft, output->name) == 0 || error_errno(err, "renaming fails")));
    if (output->is_behind) {
        unlink(draft);
        sink_close(&sink);
        return false;
    }
    sink_close(&output->sink);
    output->sink = sink;
    output->whole_size = sink.size;
    output->holds_dump = dump != NULL;
    return true;
}

/* A file that holds a dump is too large to copy for the sake of its profile. */
static bool can_compact(const struct output *output) {
    return output->can_rewrite && !output->holds_dump;
}

bool output_flush(struct output *output, struct error *err) {
    uint64_t slack = max_u64(LEAST_SLACK_BYTES, output->whole_size / 8);
    if (can_compact(output) &&
        (output->is_behind || output->sink.size > output->whole_size + slack))
        return rewrite(output, ENCODE_CHANGES, NULL, err);
    return append(output, ENCODE_CHANGES, NULL, err);
}

bool output_report(struct output *output, const struct dump *dump, struct error *err) {
    output->earlier_name[0] = '\0';
    if (dump ? output->can_rewrite : can_compact(output)) {
        if (rewrite(output, ENCODE_REPORT, dump, err))
            return true;
        if (dump || output->is_behind) /* otherwise only the draft could not be made */
            return false;
        *err = (struct error){0};
    }
    return append(output, ENCODE_REPORT, dump, err);
}

bool output_is_lost(const struct output *output) {
    return output->is_behind && !can_compact(output);
}

char *output_dump_folder(const struct output *output, struct error *err) {
    if (output->can_rewrite)
        return allocate_text(err, "%.*s/", (int)(strrchr(output->name, '/') - output->name),
                             output->name);
    return allocate_text(err, "%s/", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
}

/* -1 with EEXIST if the file is not to be had. A running JVM keeps its file locked. */
static int claim(const char *path, bool force) {
    int fd = open(
        path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | (force ? 0 : O_EXCL), 0600);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return fd;
    close(fd);
    errno = EEXIST;
    return -1;
}

/* A copy of stdout or stderr if `path` is the file that it goes to, or else -1. */
static int share_stream(const char *path) {
    struct stat wanted, stream;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (stat(path, &wanted) == 0 && S_ISREG(wanted.st_mode) && fstat(fd, &stream) == 0 &&
            stream.st_dev == wanted.st_dev && stream.st_ino == wanted.st_ino)
            return fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return -1;
}

static bool open_file(struct output *output, const struct agent_options *options,
                      struct error *err) {
    char wanted[PATH_MAX - 16], path[PATH_MAX];
    if (!agent_expand_path(options->file, getpid(), wanted, sizeof wanted, err))
        return false;
    snprintf(path, sizeof path, "%s", wanted);
    output->sink.fd = share_stream(path);
    output->is_shared = output->sink.fd >= 0;
    if (!output->is_shared)
        output->sink.fd = claim(path, options->force);
    for (int number = getpid(); output->sink.fd < 0 && errno == EEXIST; number++) {
        number_path(wanted, number, path, sizeof path);
        output->sink.fd = claim(path, false);
    }
    struct stat status;
    if (output->sink.fd < 0 || fstat(output->sink.fd, &status) != 0)
        return error_errno(err, "cannot write %s", path);
    output->can_rewrite =
        !output->is_shared && realpath(path, output->name) && S_ISREG(status.st_mode);
    output->holds_dump =
        output->keeps_earlier && output->can_rewrite && status.st_size > 0; /* it may */
    if (!output->can_rewrite)
        snprintf(output->name, sizeof output->name, "%s", path);
    return true;
}

bool output_open(struct output *output, const struct agent_options *options, struct error *err) {
    output->sink.fd = -1;
    snprintf(output->name, sizeof output->name, "%s", options->net);
    if (options->net[0] ? !sink_connect(&output->sink, options->net, err)
                        : !open_file(output, options, err))
        return false;
    /* Renaming fails where the folder is read-only, or the file is a mount of its own. */
    output->can_rewrite =
        output->can_rewrite && rewrite(output, ENCODE_NAMES, NULL, &(struct error){0});
    if (output->can_rewrite)
        return true;
    if (output->holds_dump)
        return error_set(err, ERROR_INPUT, "%s exists, and cannot be moved aside", output->name);
    output->is_behind = false;
    if (!output->is_shared && ftruncate(output->sink.fd, 0) != 0 && errno != EINVAL)
        return error_errno(err, "cannot write %s", output->name);
    start_file(output, DUMP_ID_SIZE);
    return append(output, ENCODE_NAMES, NULL, err);
}

void output_close(struct output *output) {
    sink_close(&output->sink);
    writer_free(&output->encoder.out);
}
