#include "parse/write/catalog_writer.h"

#include <string.h>

#include "format/extension.h"
#include "format/names.h"
#include "format/tags.h"

enum { BUFFER_BYTES = 1 << 20 };

static void mend_string(struct catalog *catalog, uint64_t *id, bool (*is_valid)(const char *),
                        const char *stand_in, struct error *err) {
    AUTO_FREE char *text = catalog_text(catalog, *id, err);
    if (!text || (is_valid && !is_valid(text)))
        *id = catalog_intern(catalog, stand_in, strlen(stand_in), err);
}

static void require_class(struct catalog *catalog, uint32_t serial, struct error *err) {
    if (!catalog_class_by_serial(catalog, serial))
        catalog_add_class(catalog, (struct loaded_class){.serial = serial}, err);
}

static void require_trace(struct catalog *catalog, uint32_t serial, struct error *err) {
    if (map_get(&catalog->trace_by_serial, serial) == MAP_MISSING)
        catalog_add_trace(catalog, (struct trace){.serial = serial}, err);
}

bool catalog_mend(struct catalog *catalog, struct error *err) {
    for (size_t i = 0; i < catalog->trace_frames.count; i++)
        if (map_get(&catalog->frame_by_id, catalog->trace_frames.items[i]) == MAP_MISSING)
            catalog_add_frame(catalog, (struct frame){.id = catalog->trace_frames.items[i]}, err);
    for (struct frame *frame = catalog->frames.items;
         frame && frame < catalog->frames.items + catalog->frames.count; frame++) {
        require_class(catalog, frame->class_serial, err);
        mend_string(catalog, &frame->name_id, method_name_is_valid, "<unknown method>", err);
        mend_string(catalog, &frame->signature_id, descriptor_is_valid, "()V", err);
        mend_string(catalog, &frame->source_id, NULL, "<Unknown Source>", err);
        frame->line = line_is_legal(frame->line) ? frame->line : -1;
    }
    for (size_t i = 0; i < catalog->traces.count; i++)
        if (map_get(&catalog->thread_serials, catalog->traces.items[i].thread) == MAP_MISSING)
            catalog->traces.items[i].thread = 0;
    for (size_t i = 0; i < catalog->samples.count; i++)
        require_trace(catalog, catalog->samples.items[i].trace, err);
    for (size_t i = 0; i < catalog->sites.count; i++) {
        require_trace(catalog, catalog->sites.items[i].trace, err);
        if (!catalog->sites.items[i].element_type)
            require_class(catalog, catalog->sites.items[i].class_serial, err);
    }
    for (size_t i = 0; i < catalog->classes.count; i++)
        mend_string(catalog, &catalog->classes.items[i].name_id, NULL, "<unknown class>", err);
    require_trace(catalog, 1, err); /* which a JVM's dumper gives every object */
    return !error_is_set(err);
}

bool write_out(struct writer *out, FILE *file, struct error *err) {
    size_t count = out->bytes.count;
    out->bytes.count = 0;
    return error_forward(err, &out->error) &&
           (!count || fwrite(out->bytes.items, count, 1, file) == 1 ||
            error_errno(err, "cannot write the new file"));
}

struct records {
    const struct catalog *catalog;
    struct writer *out;
    FILE *file;
};

static void end_record(const struct records *to) {
    writer_end(to->out);
    if (to->out->bytes.count >= BUFFER_BYTES)
        write_out(to->out, to->file, &to->out->error);
}

/* `widths` has a digit for each value, or 'i' for an id. */
static void put(const struct records *to, const char *widths, const uint64_t *values) {
    for (; *widths; widths++)
        writer_uint(to->out, *widths == 'i' ? to->out->id_size : (unsigned)(*widths - '0'),
                    *values++);
}

#define PUT(to, widths, ...) put(to, widths, (const uint64_t[]){__VA_ARGS__})
#define RECORD(to, tag, ...) (writer_begin((to)->out, tag), PUT(to, __VA_ARGS__), end_record(to))

static void write_utf8(const struct records *to, uint64_t id, const void *bytes, size_t count) {
    writer_begin(to->out, TAG_UTF8);
    writer_id(to->out, id);
    writer_bytes(to->out, bytes, count);
    end_record(to);
}

static void write_strings(const struct records *to) {
    const struct catalog *catalog = to->catalog;
    const struct map *by_id = &catalog->string_by_id;
    for (size_t i = 0; by_id->slots && i <= by_id->mask; i++) {
        if (!by_id->slots[i].value_plus_one)
            continue;
        struct string_span span = catalog->strings.items[by_id->slots[i].value_plus_one - 1];
        write_utf8(to, by_id->slots[i].key, catalog->string_bytes.items + span.start, span.length);
    }
    uint64_t id = to->out->id_size == 8 ? AGENT_ID_MARK : 1;
    for (size_t at = 0, length; at < catalog->extension_lines.count; at += length + 1) {
        while (map_get(by_id, ++id) != MAP_MISSING)
            continue;
        length = strlen((const char *)catalog->extension_lines.items + at);
        write_utf8(to, id, catalog->extension_lines.items + at, length);
    }
}

static void write_stacks(const struct records *to) {
    const struct catalog *catalog = to->catalog;
    for (size_t i = 0; i < catalog->frames.count; i++) {
        const struct frame *f = &catalog->frames.items[i];
        if (map_get(&catalog->frame_by_id, f->id) == i)
            RECORD(to, TAG_FRAME, "iiii44", f->id, f->name_id, f->signature_id, f->source_id,
                   f->class_serial, (uint32_t)f->line);
    }
    for (size_t i = 0; i < catalog->traces.count; i++) {
        const struct trace *trace = &catalog->traces.items[i];
        if (map_get(&catalog->trace_by_serial, trace->serial) != i)
            continue;
        writer_begin(to->out, TAG_TRACE);
        PUT(to, "444", trace->serial, trace->thread, trace->depth);
        for (uint32_t d = 0; d < trace->depth; d++)
            writer_id(to->out, catalog->trace_frames.items[trace->first_frame + d]);
        end_record(to);
    }
}

static void write_samples(const struct records *to) {
    const struct catalog *catalog = to->catalog;
    uint64_t total = 0;
    for (size_t i = 0; i < catalog->samples.count; i++)
        total += catalog->samples.items[i].count;
    writer_begin(to->out, TAG_CPU_SAMPLES);
    PUT(to, "44", min_u64(total, UINT32_MAX), catalog->samples.count);
    for (size_t i = 0; i < catalog->samples.count; i++)
        PUT(to, "44", catalog->samples.items[i].count, catalog->samples.items[i].trace);
    end_record(to);
}

static void write_sites(const struct records *to) {
    const struct catalog *catalog = to->catalog;
    const struct site *all = &catalog->site_totals;
    uint64_t objects = 0;
    for (size_t i = 0; i < catalog->sites.count; i++)
        objects += catalog->sites.items[i].allocated_objects;
    writer_begin(to->out, TAG_ALLOC_SITES);
    PUT(to, "2444884", 0, 0, all->live_bytes, all->live_objects, all->allocated_bytes,
        max_u64(all->allocated_objects, objects), catalog->sites.count);
    for (const struct site *s = catalog->sites.items;
         s && s < catalog->sites.items + catalog->sites.count; s++)
        PUT(to, "1444444", s->element_type, s->class_serial, s->trace, s->live_bytes,
            s->live_objects, s->allocated_bytes, s->allocated_objects);
    end_record(to);
}

bool catalog_write(const struct catalog *catalog, struct writer *out, FILE *file,
                   struct error *err) {
    const struct records *to = &(struct records){catalog, out, file};
    if (catalog->has_settings)
        RECORD(to, TAG_CONTROL_SETTINGS, "42",
               (uint64_t)catalog->has_sites | (uint64_t)catalog->has_samples << 1, 0);
    write_strings(to);
    for (size_t i = 0; i < catalog->classes.count; i++) {
        const struct loaded_class *c = &catalog->classes.items[i];
        RECORD(to, TAG_LOAD_CLASS, "4i4i", c->serial, c->id, 1, c->name_id);
    }
    write_stacks(to);
    for (size_t i = 0; i < catalog->threads.count; i++) {
        const struct started_thread *t = &catalog->threads.items[i];
        RECORD(to, TAG_START_THREAD, "4i4iii", t->serial, t->object_id, t->trace, t->name_id,
               t->group_id, t->parent_group_id);
    }
    for (size_t i = 0; i < catalog->ended_threads.count; i++)
        RECORD(to, TAG_END_THREAD, "4", catalog->ended_threads.items[i]);
    for (size_t i = 0; i < catalog->unloaded_classes.count; i++)
        RECORD(to, TAG_UNLOAD_CLASS, "4", catalog->unloaded_classes.items[i]);
    if (catalog->has_sites)
        write_sites(to);
    if (catalog->has_samples)
        write_samples(to);
    return write_out(out, file, err);
}
