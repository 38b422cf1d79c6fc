#include "explore/web/spool.h"

#include <string.h>
#include <unistd.h>

#include "base/os.h"
#include "base/units.h"

enum { MOST_IN_MEMORY = 8 << 20 };

static bool write_all(struct spool *spool, const char *bytes, size_t count) {
    for (size_t done = 0; done < count;) {
        ssize_t written = write(spool->fd, bytes + done, count - done);
        if (written < 0)
            return error_errno(&spool->error, "cannot keep a large answer in %s", spool->folder);
        done += (size_t)written;
    }
    return true;
}

static bool move_to_file(struct spool *spool) {
    if ((spool->fd = os_nameless_file(spool->folder)) < 0)
        return error_errno(&spool->error, "cannot keep a large answer in %s", spool->folder);
    AUTO_FREE char *bytes = spool->bytes;
    spool->bytes = NULL;
    spool->has_file = true;
    return write_all(spool, bytes, spool->size);
}

static bool keep_in_memory(struct spool *spool, const char *bytes, size_t count) {
    if (spool->size + count >= spool->room) {
        char *larger = realloc(spool->bytes, 2 * (spool->size + count) + 1);
        if (!larger)
            return error_no_memory(&spool->error);
        spool->bytes = larger;
        spool->room = 2 * (spool->size + count) + 1;
    }
    memcpy(spool->bytes + spool->size, bytes, count);
    spool->bytes[spool->size + count] = '\0';
    return true;
}

static bool append(struct spool *spool, const char *bytes, size_t count) {
    if (spool->size + count > spool->most_bytes)
        return error_set(&spool->error, ERROR_INPUT,
                         "the answer is larger than %s; ask for fewer rows with top and offset, "
                         "or use the command line",
                         units_bytes((int64_t)spool->most_bytes).text);
    if (spool->has_file)
        return write_all(spool, bytes, count);
    if (spool->size + count <= MOST_IN_MEMORY)
        return keep_in_memory(spool, bytes, count);
    return move_to_file(spool) && write_all(spool, bytes, count);
}

static bool on_write(void *self, const char *bytes, size_t count) {
    struct spool *spool = self;
    if (error_is_set(&spool->error) || !append(spool, bytes, count))
        return false;
    spool->size += count;
    return true;
}

FILE *spool_open(struct spool *spool, struct error *err) {
    FILE *file = os_open_writer((struct os_writer){on_write, NULL, spool});
    return file || error_no_memory(err) ? file : NULL;
}

bool spool_close(struct spool *spool, FILE *file, struct error *err) {
    fclose(file);
    return error_forward(err, &spool->error);
}

void spool_empty(struct spool *spool) {
    if (spool->has_file)
        close(spool->fd);
    free(spool->bytes);
    *spool = (struct spool){spool->folder, spool->most_bytes};
}
