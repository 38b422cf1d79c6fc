#include "heap/layout.h"

#include <stdio.h>

#define LAYOUT(label, size_model, header_bytes, reference_bytes, base)                             \
    {                                                                                              \
        .name = (label), .model = (size_model), .header = (header_bytes),                          \
        .reference = (reference_bytes), .array_base = (base)                                       \
    }

/* From JDK 22 an array's elements follow a 16-byte header and its length without padding. */
const struct layout known_layouts[] = {
    LAYOUT("compressed", MODEL_HOTSPOT, 12, 4, 16),
    LAYOUT("no-compressed-oops", MODEL_HOTSPOT, 12, 8, 16),
    LAYOUT("no-compressed-classes", MODEL_HOTSPOT, 16, 4, 24),
    LAYOUT("no-compressed-classes", MODEL_HOTSPOT, 16, 4, 20),
    LAYOUT("uncompressed", MODEL_HOTSPOT, 16, 8, 24),
    LAYOUT("uncompressed", MODEL_HOTSPOT, 16, 8, 20),
    LAYOUT("compact", MODEL_HOTSPOT, 8, 4, 12),
    LAYOUT("compact-no-compressed-oops", MODEL_HOTSPOT, 8, 8, 12),
    LAYOUT("32-bit", MODEL_HOTSPOT, 8, 4, 12),
    LAYOUT("dalvik", MODEL_DALVIK, 8, 4, 16),
    LAYOUT("art", MODEL_RECORDED, 8, 4, 12),
    LAYOUT("graalvm", MODEL_RECORDED, 8, 8, 16),
    LAYOUT("graalvm", MODEL_RECORDED, 8, 8, 12),
    LAYOUT("graalvm", MODEL_RECORDED, 8, 4, 16),
    LAYOUT("graalvm", MODEL_RECORDED, 8, 4, 12),
    LAYOUT("graalvm", MODEL_RECORDED, 4, 4, 8),
};
const size_t known_layout_count = COUNT_OF(known_layouts);

static bool parse_setting(const char *setting, struct layout *layout) {
    const char *equals = strchr(setting, '=');
    char *end = NULL;
    unsigned long bytes = equals ? strtoul(equals + 1, &end, 10) : 0;
    if (bytes == 0 || bytes > 256 || (*end != '\0' && *end != ','))
        return false;
    if (strncmp(setting, "array=", 6) == 0 && bytes % 4 == 0)
        layout->array_base = (unsigned)bytes;
    else if (strncmp(setting, "reference=", 10) == 0 && (bytes == 4 || bytes == 8))
        layout->reference = (unsigned)bytes;
    else if (strncmp(setting, "align=", 6) == 0 && bytes >= 8 && (bytes & (bytes - 1)) == 0)
        layout->alignment = (unsigned)bytes;
    else
        return false;
    return true;
}

static bool unknown_layout(const char *text, struct error *err) {
    char names[256] = "";
    for (size_t i = 0, used = 0; i < known_layout_count; i++)
        if (i == 0 || strcmp(known_layouts[i].name, known_layouts[i - 1].name) != 0)
            used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "",
                                     known_layouts[i].name);
    return error_set(err, ERROR_INPUT,
                     "unknown layout '%s'; choose from %s, and add ,array=BYTES or ,align=BYTES "
                     "or ,reference=BYTES if needed",
                     text, names);
}

bool layout_parse(const char *text, struct layout *layout, struct error *err) {
    size_t length = strcspn(text, ",");
    for (size_t i = 0; i < known_layout_count; i++) {
        if (strlen(known_layouts[i].name) != length ||
            memcmp(known_layouts[i].name, text, length) != 0)
            continue;
        *layout = known_layouts[i];
        for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
            if (!parse_setting(comma + 1, layout))
                return unknown_layout(text, err);
        return true;
    }
    return unknown_layout(text, err);
}

/* Field bytes by width. */
struct field_bytes {
    uint64_t longs, ints, small, references;
};

static uint64_t all_bytes(struct field_bytes bytes) {
    return bytes.longs + bytes.ints + bytes.small + bytes.references;
}

static void add_field(struct field_bytes *bytes, uint8_t type, unsigned reference_width) {
    unsigned width = type_width(type, reference_width);
    *(type == TYPE_OBJECT ? &bytes->references
      : width == 8        ? &bytes->longs
      : width == 4        ? &bytes->ints
                          : &bytes->small) += width;
}

/* HotSpot up to 14 starts a class's fields afresh after its superclass's, widest first and with
 * references last. Only the gap before the first long gets filled. */
static uint64_t append_unpacked(uint64_t offset, struct field_bytes own, unsigned reference) {
    if (own.longs && offset % 8) {
        offset += 4;
        if (own.ints)
            own.ints -= 4;
        else if (own.small)
            own.small -= min_u64(own.small, 4);
        else if (own.references && reference == 4)
            own.references -= 4;
    }
    return round_up(offset + own.longs + own.ints + own.small, reference) + own.references;
}

static struct field_bytes own_fields(const struct layout *layout, const struct classes *classes,
                                     const struct heap_class *cls) {
    struct field_bytes own = {0};
    for (uint32_t i = 0; i < cls->record.field_count; i++)
        add_field(&own, class_fields(classes, cls)[i].type, layout->reference);
    return own;
}

static uint64_t append(const struct layout *layout, uint64_t offset, struct field_bytes own) {
    if (layout->model == MODEL_MAT)
        return round_up(offset + all_bytes(own), layout->reference);
    if (layout->model == MODEL_HOTSPOT && !layout->fills_holes)
        return append_unpacked(offset, own, layout->reference);
    return offset + all_bytes(own);
}

/* Where the last field ends. Recursion is bounded by class_super. */
static uint64_t fields_end(const struct layout *layout, const struct classes *classes,
                           const struct heap_class *cls) {
    if (!cls)
        return layout->header;
    if (layout->model == MODEL_RECORDED && !cls->record.super_id && cls->record.field_count)
        return all_bytes(own_fields(layout, classes, cls)); /* ART's header is Object's fields */
    return append(layout, fields_end(layout, classes, class_super(classes, cls)),
                  own_fields(layout, classes, cls));
}

/* Widest first and with references last, leaving every gap empty. */
static uint64_t append_in_order(uint64_t offset, struct field_bytes own, unsigned reference) {
    offset = round_up(offset, own.longs ? 8 : own.ints ? 4 : 1) + own.longs + own.ints + own.small;
    return own.references ? round_up(offset, reference) + own.references : offset;
}

/* From HotSpot 15, every class below a @Contended one starts its fields a whole padding after the
 * last inherited field. The @Contended class's own size has that padding already. */
static uint64_t padded_end(const struct layout *layout, const struct classes *classes,
                           const struct heap_class *cls, struct padding padding) {
    bool contended = padding.bytes >= CONTENDED_PADDING;
    if (cls == padding.cls)
        return round_up(fields_end(layout, classes, cls), contended ? 8 : 1) + padding.bytes;
    const struct heap_class *super = class_super(classes, cls);
    uint64_t offset = padded_end(layout, classes, super, padding);
    struct field_bytes own = own_fields(layout, classes, cls);
    if (!contended || !layout->fills_holes)
        return append(layout, offset, own);
    if (super != padding.cls && super->record.field_count)
        offset += CONTENDED_PADDING;
    return append_in_order(offset, own, layout->reference);
}

uint64_t layout_padded_bytes(const struct layout *layout, const struct classes *classes,
                             const struct heap_class *cls, struct padding padding) {
    return round_up(padded_end(layout, classes, cls, padding), layout->alignment);
}

static uint64_t instance_bytes(const struct layout *layout, const struct classes *classes,
                               const struct heap_class *cls) {
    if (!cls->dumped)
        return layout->header + cls->value_bytes;
    if (layout->model == MODEL_DALVIK)
        return cls->record.instance_size + (uint64_t)4;
    if (layout->model == MODEL_RECORDED && cls->record.instance_size)
        return cls->record.instance_size;
    return fields_end(layout, classes, cls);
}

struct size_rule layout_size_rule(const struct layout *layout, const struct classes *classes,
                                  const struct heap_class *cls) {
    if (layout->model == MODEL_STATED)
        return (struct size_rule){.element = 8};
    struct size_rule rule = {.element = (uint8_t)type_width(cls->element_type, layout->reference)};
    bool mat = layout->model == MODEL_MAT;
    if (!rule.element) {
        rule.base = instance_bytes(layout, classes, cls);
        if (cls->length_offset >= 0 && !mat) {
            rule.base = round_up(rule.base, layout->alignment);
            rule.element = 8;
            rule.bitmap_bits = layout->reference == 4 ? 2 : 1;
        }
    } else if (mat) {
        bool holds_references = cls->element_type == TYPE_OBJECT;
        rule.base = round_up(layout->array_base, holds_references ? 1 : layout->reference);
    } else if (!cls->is_invented) {
        rule.base = round_up(layout->array_base, rule.element);
    } else if (cls->element_type == TYPE_OBJECT) {
        rule.element = 0; /* it stands for native memory */
    }
    return rule;
}

/* Dumpers add statics of their own, such as <init_lock> and $classOverhead. */
static bool is_invented_static(const struct catalog *catalog, const struct field *field) {
    return catalog_string_starts(catalog, field->name_id, "<") ||
           catalog_string_starts(catalog, field->name_id, "$class$") ||
           catalog_string_is(catalog, field->name_id, "$classOverhead") ||
           catalog_string_is(catalog, field->name_id, "$staticOverhead");
}

uint64_t layout_class_object_bytes(const struct layout *layout, const struct classes *classes,
                                   const struct heap_class *cls, uint64_t empty_bytes) {
    bool mat = layout->model == MODEL_MAT;
    struct field_bytes statics = {0};
    for (uint32_t i = 0; i < cls->record.static_count; i++) {
        const struct field *field = &class_statics(classes, cls)[i];
        if (mat || !is_invented_static(classes->catalog, field))
            add_field(&statics, field->type, layout->reference);
    }
    if (mat)
        return round_up(all_bytes(statics), layout->alignment);
    if (statics.longs &&
        layout->model !=
            MODEL_RECORDED) /* references come first, and the gap after them stays empty */
        statics.references = round_up(statics.references, 8);
    return round_up(empty_bytes + all_bytes(statics), layout->alignment);
}
