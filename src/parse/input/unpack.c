#include "parse/input/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <string.h>

struct unpacker {
    struct archive *archive;
    struct archive_entry *entry;
    struct reader *packed;
};

static la_ssize_t lend_window(struct archive *archive UNUSED, void *source, const void **bytes) {
    struct reader *packed = source;
    reader_need(packed, 1);
    size_t count = reader_available(packed);
    *bytes = packed->pos;
    packed->pos = packed->end;
    return (la_ssize_t)count;
}

static bool archive_failed(const struct unpacker *unpacker, struct error *err) {
    const char *reason = archive_error_string(unpacker->archive);
    if (!reason)
        reason = "cut short";
    /* libarchive passes on a lack of memory for zstd inside a zip in words only. */
    if (archive_errno(unpacker->archive) == ENOMEM || strstr(reason, "not enough memory"))
        return error_no_memory(err);
    return error_set(err, ERROR_DAMAGED, "unpacking fails at or before offset %" PRIu64 " (%.*s)",
                     reader_offset(unpacker->packed), (int)strcspn(reason, "\n"), reason);
}

struct unpacker *unpack_open(struct reader *packed, struct error *err) {
    struct unpacker *unpacker = allocate(sizeof *unpacker, err);
    if (!unpacker)
        return NULL;
    unpacker->packed = packed;
    struct archive *archive = unpacker->archive = archive_read_new();
    if (archive) {
        archive_read_support_filter_xz(archive);
        archive_read_support_filter_bzip2(archive);
        archive_read_support_filter_lz4(archive);
        archive_read_support_format_zip_streamable(archive);
        archive_read_support_format_tar(archive);
        archive_read_support_format_raw(archive);
        archive_read_support_format_empty(archive);
        if (archive_read_open(archive, packed, NULL, lend_window, NULL) == ARCHIVE_OK)
            return unpacker;
        archive_failed(unpacker, err);
    }
    error_no_memory(err);
    unpack_close(unpacker);
    return NULL;
}

static bool is_raw(const struct unpacker *unpacker) {
    return archive_format(unpacker->archive) == ARCHIVE_FORMAT_RAW;
}

/* libarchive converts a member's name to the thread's locale, and drops one that does not fit. */
static int read_header(struct unpacker *unpacker) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    int status = archive_read_next_header(unpacker->archive, &unpacker->entry);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return status;
}

bool unpack_next(struct unpacker *unpacker, struct error *err) {
    int status;
    do
        status = read_header(unpacker);
    while ((status == ARCHIVE_OK || status == ARCHIVE_WARN) &&
           archive_entry_filetype(unpacker->entry) != AE_IFREG);
    if (status == ARCHIVE_EOF)
        return false;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return archive_failed(unpacker, err);
    return !is_raw(unpacker) || archive_filter_code(unpacker->archive, 0) != ARCHIVE_FILTER_NONE;
}

const char *unpack_member(const struct unpacker *unpacker) {
    return is_raw(unpacker) ? NULL : archive_entry_pathname(unpacker->entry);
}

size_t unpack_read(void *source, uint8_t *into, size_t room, struct error *err) {
    struct unpacker *unpacker = source;
    /* archive_read_data drops what it has copied when a later block of the same call fails, so
     * short reads lose less before a cut. */
    la_ssize_t count = archive_read_data(unpacker->archive, into, min_u64(room, 16 << 10));
    if (count >= 0)
        return (size_t)count;
    const char *format = archive_format_name(unpacker->archive);
    if (archive_entry_is_encrypted(unpacker->entry))
        error_record(err, ERROR_INPUT,
                     "the zip archive is encrypted; unpack it with its password first");
    else if (format && strstr(format, "deflation-64"))
        error_record(
            err, ERROR_INPUT,
            "the zip archive uses Deflate64, as Windows does for large files; unpack it first, with unzip or 7z");
    else
        archive_failed(unpacker, err);
    return 0;
}

void unpack_close(struct unpacker *unpacker) {
    if (unpacker)
        archive_read_free(unpacker->archive);
    free(unpacker);
}
