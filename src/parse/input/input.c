#include "parse/input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parse/input/codec.h"
#include "parse/input/sniff.h"
#include "parse/input/unpack.h"

enum { MAX_LAYERS = 9, MAX_MEMBERS = 1000000 };

/* Layer 0 is the file; each further one unpacks the layer below. */
struct layer {
    struct reader reader;
    const struct codec *codec; /* its state is the reader's source */
    struct unpacker *unpacker;
    bool examined;
    bool holds_dump; /* damage elsewhere, say in a log beside the dump, is not our concern */
};

struct input {
    int fd;
    uint64_t file_offset;
    struct progress *progress;
    const char *wanted_member;
    bool (*is_sought)(struct reader *reader);
    const char *(*describe)(struct reader *reader);
    const char *description; /* of the innermost thing that was something else */
    struct layer layers[MAX_LAYERS];
    int depth; /* layers in use */
    int members_seen;
    struct error damage;  /* of a layer that holds the dump */
    struct error trouble; /* of any layer: the explanation if no dump turns up */
};

static size_t read_file(void *source, uint8_t *into, size_t room, struct error *err) {
    struct input *input = source;
    ssize_t count;
    do
        count = read(input->fd, into, room);
    while (count < 0 && errno == EINTR);
    if (count < 0) {
        error_record(err, ERROR_DAMAGED, "reading fails at offset %" PRIu64 " (%s)",
                     input->file_offset, strerror(errno));
        return 0;
    }
    input->file_offset += (uint64_t)count;
    progress_update(input->progress, input->file_offset);
    return (size_t)count;
}

static struct layer *top(struct input *input) {
    return &input->layers[input->depth - 1];
}

static bool is_wanted(const struct input *input) {
    if (!input->wanted_member)
        return true;
    for (int i = 0; i < input->depth; i++) {
        const struct unpacker *unpacker = input->layers[i].unpacker;
        const char *name = unpacker ? unpack_member(unpacker) : NULL;
        const char *slash = name ? strrchr(name, '/') : NULL;
        if ((name && strcmp(name, input->wanted_member) == 0) ||
            (slash && strcmp(slash + 1, input->wanted_member) == 0))
            return true;
    }
    return false;
}

static void copy_member_name(const struct input *input, char *name, size_t size) {
    for (int i = 0; i < input->depth; i++) {
        const struct unpacker *unpacker = input->layers[i].unpacker;
        if (unpacker && unpack_member(unpacker))
            snprintf(name, size, "%s", unpack_member(unpacker));
    }
}

/* A cut in an outer layer looks like an early end to those inside, so the outermost tells why. */
static void note_failures(struct input *input) {
    for (int i = 0; i < input->depth; i++) {
        const struct layer *layer = &input->layers[i];
        error_forward(&input->trouble, &layer->reader.failure);
        if (layer->holds_dump)
            error_forward(&input->damage, &layer->reader.failure);
    }
}

static void pop_layer(struct input *input) {
    struct layer *layer = top(input);
    if (layer->codec)
        layer->codec->close(layer->reader.source);
    unpack_close(layer->unpacker);
    reader_free(&layer->reader);
    *layer = (struct layer){0};
    input->depth--;
}

static void push_layer(struct input *input) {
    struct reader *packed = &top(input)->reader;
    struct layer *layer = &input->layers[input->depth++];
    layer->codec = gzip_codec.is_next(packed)   ? &gzip_codec
                   : zstd_codec.is_next(packed) ? &zstd_codec
                                                : NULL;
    if (layer->codec) {
        reader_start(&layer->reader, layer->codec->read, NULL);
        layer->reader.source = layer->codec->open(packed, &layer->reader.failure);
    } else {
        layer->unpacker = unpack_open(packed, &layer->reader.failure);
    }
    layer->examined = !layer->reader.source; /* an archive is not at a member yet */
}

/* Leaves the top layer's stream for its next member, or else for the layer below. */
static void advance(struct input *input) {
    struct layer *layer = top(input);
    if (layer->holds_dump)
        reader_skip(&layer->reader, UINT64_MAX);
    note_failures(input);
    if (layer->unpacker && ++input->members_seen <= MAX_MEMBERS) {
        reader_start(&layer->reader, unpack_read, layer->unpacker);
        layer->holds_dump = layer->examined = false;
        if (unpack_next(layer->unpacker, &layer->reader.failure))
            return;
        note_failures(input);
    }
    pop_layer(input);
}

/* A depth-first search that can be resumed. On success the top layer is a dump. */
static bool find_dump(struct input *input) {
    while (input->depth > 0) {
        struct layer *layer = top(input);
        if (layer->examined) {
            advance(input);
            continue;
        }
        layer->examined = true;
        if (input->is_sought(&layer->reader)) {
            if (is_wanted(input))
                return true;
            continue;
        }
        const char *description = input->describe(&layer->reader);
        input->description = description ? description : input->description;
        if (input->depth == MAX_LAYERS) {
            error_record(&input->trouble, ERROR_INPUT, "it is packed more than %d deep",
                         MAX_LAYERS - 1);
        } else {
            push_layer(input);
        }
    }
    return false;
}

static bool open_file(struct input *input, const char *path, struct error *err) {
    struct stat status;
    input->fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return error_errno(err, "cannot open it");
    if (S_ISDIR(status.st_mode))
        return error_set(err, ERROR_INPUT, "it is a folder, not an hprof file");
    progress_phase(input->progress, "Reading the dump", PROGRESS_BYTES,
                   S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0);
    input->depth = 1;
    reader_start(&top(input)->reader, read_file, input);
    return true;
}

static bool open_dump(struct input *input, struct error *err) {
    bool is_empty = !reader_need(&top(input)->reader, 1);
    if (find_dump(input)) {
        for (int i = 0; i < input->depth; i++)
            input->layers[i].holds_dump = true;
        return true;
    }
    if (input->trouble.kind == ERROR_RESOURCES)
        return error_forward(err, &input->trouble);
    if (input->is_sought != sniff_is_dump)
        return error_set(err, ERROR_INPUT, "%s",
                         error_is_set(&input->trouble) ? input->trouble.message
                         : input->description          ? input->description
                                              : "it has no line like \"com.shop.Cart -> a.b:\"");
    if (error_is_set(&input->trouble))
        return error_set(err, ERROR_INPUT, "no hprof data found: %s", input->trouble.message);
    if (input->wanted_member)
        return error_set(err, ERROR_INPUT, "it holds no hprof file named %s", input->wanted_member);
    return error_set(err, ERROR_INPUT, "not an hprof file: %s",
                     is_empty ? "it is empty"
                     : input->description
                         ? input->description
                         : "neither it nor anything packed in it starts with \"JAVA PROFILE\"");
}

static struct input *open_for(bool (*is_sought)(struct reader *), const char *path,
                              const char *member, struct progress *progress, struct error *err) {
    struct input *input = allocate(sizeof *input, err);
    if (!input)
        return NULL;
    input->is_sought = is_sought;
    input->describe = is_sought == sniff_is_dump ? sniff_other : sniff_other_than_mapping;
    input->wanted_member = member;
    input->progress = progress;
    if (open_file(input, path, err) && open_dump(input, err))
        return input;
    input_close(input);
    return NULL;
}

struct input *input_open(const char *path, const char *member, struct progress *progress,
                         struct error *err) {
    return open_for(sniff_is_dump, path, member, progress, err);
}

struct input *input_open_mapping(const char *path, struct error *err) {
    return open_for(sniff_is_mapping, path, NULL, NULL, err);
}

struct input *input_open_source(read_fn *read, void *source, struct error *err) {
    struct input *input = allocate(sizeof *input, err);
    if (!input)
        return NULL;
    input->fd = -1;
    input->is_sought = sniff_is_dump;
    input->describe = sniff_other;
    input->depth = 1;
    reader_start(&top(input)->reader, read, source);
    if (open_dump(input, err))
        return input;
    input_close(input);
    return NULL;
}

struct reader *input_reader(struct input *input) {
    return &top(input)->reader;
}

bool input_finish(struct input *input, struct input_facts *facts, struct error *err) {
    struct reader *dump = input_reader(input);
    reader_skip(dump, UINT64_MAX);
    if (error_is_set(&dump->failure) && dump->failure.kind != ERROR_DAMAGED)
        return error_forward(err, &dump->failure);
    facts->dump_bytes = dump->end_offset;
    copy_member_name(input, facts->member, sizeof facts->member);
    while (find_dump(input))
        if (!facts->other_member[0])
            copy_member_name(input, facts->other_member, sizeof facts->other_member);
    facts->file_bytes = input->file_offset;
    facts->damage = input->damage;
    return input->damage.kind != ERROR_RESOURCES || error_forward(err, &input->damage);
}

void input_close(struct input *input) {
    if (!input)
        return;
    while (input->depth > 0)
        pop_layer(input);
    if (input->fd >= 0)
        close(input->fd);
    free(input);
}
