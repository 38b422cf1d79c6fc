#include "heap/sizes.h"

unsigned evidence_alignment(const struct size_evidence *evidence) {
    uint64_t lowest_bit = evidence->differing_bits & (~evidence->differing_bits + 1);
    return (unsigned)min_u64(max_u64(lowest_bit, 8), 256);
}

void evidence_free(struct size_evidence *evidence) {
    VEC_FREE(evidence->gaps);
    VEC_FREE(evidence->samples);
    *evidence = (struct size_evidence){0};
}

static const struct heap_class *find(const struct classes *classes, const char *name) {
    uint32_t index = classes_find(classes, name);
    return index == NO_CLASS ? NULL : &classes->all.items[index];
}

static const struct layout *layout_named(const char *name) {
    const struct layout *layout = known_layouts;
    while (strcmp(layout->name, name) != 0)
        layout++;
    return layout;
}

static bool has_32_bits(const struct layout *layout) {
    return layout == layout_named("32-bit") || layout == layout_named("dalvik") ||
           layout == layout_named("art");
}

/* HotSpot gives Object the size 0. The VMs that record true sizes give it that of a header. */
static const struct layout *by_dialect(const struct classes *classes) {
    const struct heap_class *object = find(classes, "java.lang.Object");
    if (!classes->android && (!object || object->record.instance_size == 0))
        return NULL;
    if (classes->id_size == 8)
        return layout_named("graalvm");
    return layout_named(object && object->record.field_count == 0 ? "dalvik" : "art");
}

static const struct layout *by_constants(const struct classes *classes, const char *class_name,
                                         bool is_64_bit) {
    const struct heap_class *unsafe = find(classes, class_name);
    if (!unsafe)
        return NULL;
    const struct field *scale = class_static_named(classes, unsafe, "ARRAY_OBJECT_INDEX_SCALE");
    const struct field *base = class_static_named(classes, unsafe, "ARRAY_BYTE_BASE_OFFSET");
    for (const struct layout *layout = known_layouts; layout->model == MODEL_HOTSPOT; layout++)
        if (scale && base && layout->reference == scale->value && layout->array_base == base->value)
            return layout->header == 8 && !is_64_bit ? layout_named("32-bit") : layout;
    return NULL;
}

/* Fills in what the table of layouts leaves open. */
static struct layout completed(const struct layout *known, const struct classes *classes,
                               const struct size_evidence *evidence) {
    struct layout layout = *known;
    if (!layout.alignment)
        layout.alignment = evidence_alignment(evidence);
    /* Every JVM loads this class, which came in the same release as the new field layout. */
    layout.fills_holes = find(classes, "jdk.internal.loader.NativeLibraries") != NULL;
    /* Short headers beside wide references are no older than that, whatever the dump is from. */
    layout.fills_holes |= layout.header < 16 && layout.reference == 8;
    return layout;
}

static void apply_formulas(const struct layout *layout, struct classes *classes) {
    for (size_t i = 0; i < classes->all.count; i++)
        classes->all.items[i].rule = layout_size_rule(layout, classes, &classes->all.items[i]);
}

/* How many sampled objects end exactly where the next begins, by the classes' current rules. */
static size_t count_adjacent(const struct classes *classes, const struct size_evidence *evidence,
                             unsigned alignment) {
    size_t adjacent = 0;
    for (size_t i = 0; i < evidence->samples.count; i++) {
        struct gap_sample sample = evidence->samples.items[i];
        struct size_rule rule = classes->all.items[sample.cls].rule;
        adjacent += size_by_rule(rule, sample.length, alignment) == sample.gap;
    }
    return adjacent;
}

static const struct layout *by_vote(struct classes *classes, const struct size_evidence *evidence) {
    const struct layout *winner = NULL;
    size_t most = evidence->samples.count / 4; /* fewer matches than this are chance */
    for (const struct layout *known = known_layouts; known->model == MODEL_HOTSPOT; known++) {
        if (has_32_bits(known) != (classes->id_size == 4))
            continue;
        struct layout layout = completed(known, classes, evidence);
        apply_formulas(&layout, classes);
        size_t votes = count_adjacent(classes, evidence, layout.alignment);
        if (votes > most) {
            most = votes;
            winner = known;
        }
    }
    return winner;
}

/* Dumpers put ids of their own inside strings and class objects, and off the alignment. */
static bool is_true_gap(const struct classes *classes, struct gap_sample sample) {
    const struct heap_class *cls = &classes->all.items[sample.cls];
    return sample.gap % 8 == 0 && !cls->is_invented && !cls->is_string &&
           sample.cls != classes->class_class && sample.cls != REPEATS_CLASS;
}

/* Whether objects would reach into the next, and more often than damage explains. */
static bool overlaps(const struct layout *known, struct classes *classes,
                     const struct size_evidence *evidence) {
    struct layout layout = completed(known, classes, evidence);
    apply_formulas(&layout, classes);
    size_t count = 0;
    for (size_t i = 0; i < evidence->samples.count; i++) {
        struct gap_sample sample = evidence->samples.items[i];
        count += is_true_gap(classes, sample) &&
                 size_by_rule(classes->all.items[sample.cls].rule, sample.length, 8) > sample.gap;
    }
    return count * 1000 > evidence->samples.count;
}

/* A dialect does not settle the layout: early ART writes what Dalvik does, and GraalVM does not say
 * how wide its references are. This is the tightest layout without overlaps, or NULL. In a tie,
 * recorded sizes are better than a formula. */
static const struct layout *tightest_fit(struct classes *classes,
                                         const struct size_evidence *evidence) {
    const struct layout *winner = NULL;
    size_t best = 0;
    for (const struct layout *known = known_layouts; known < known_layouts + known_layout_count;
         known++) {
        if (has_32_bits(known) != (classes->id_size == 4) || overlaps(known, classes, evidence))
            continue;
        size_t score = 2 * count_adjacent(classes, evidence, 8) + (known->model != MODEL_HOTSPOT);
        if (score > best) {
            best = score;
            winner = known;
        }
    }
    return winner;
}

static struct sizing detect(struct classes *classes, const struct size_evidence *evidence) {
    bool addresses = (evidence->differing_bits | evidence->first_id) % 8 == 0;
    bool is_64_bit = classes->id_size == 8;
    const char *basis = "dialect";
    const struct layout *known = by_dialect(classes);
    if (known && overlaps(known, classes, evidence)) {
        const struct layout *fitting = tightest_fit(classes, evidence);
        basis = fitting ? "addresses" : "assumed";
        known = fitting ? fitting : known;
    }
    if (!known) {
        basis = "constants";
        known = by_constants(classes, "jdk.internal.misc.Unsafe", is_64_bit);
    }
    if (!known)
        known = by_constants(classes, "sun.misc.Unsafe", is_64_bit);
    if (!known && addresses) {
        basis = "addresses";
        known = by_vote(classes, evidence);
    }
    if (!known) {
        basis = "assumed";
        known = layout_named(is_64_bit ? "compressed" : "32-bit");
        addresses = false;
    }
    struct layout layout = completed(known, classes, evidence);
    if (!addresses)
        layout.alignment = 8;
    return (struct sizing){layout, basis, addresses && layout.model == MODEL_HOTSPOT};
}

/* HotSpot adds fields that no dump shows, or @Contended padding, to these and their subclasses.
 * How much varies with the release, so it is measured; `usual` serves where nothing can be. */
static const struct padded_family {
    const char *name;
    uint32_t usual, most;
    const char *with_field, *without_field; /* tell releases apart; may be NULL */
} padded_families[] = {
    {"java.lang.Class", 40, 64},
    {"java.lang.ClassLoader", 8, 16},
    {"java.lang.InternalError", 0, 8},
    {"java.lang.Module", 8, 16},
    {"java.lang.StackFrameInfo", 0, 8},
    {"java.lang.Thread", 15, 24, "holder"},
    {"java.lang.Thread", 256, 272, "threadLocalRandomSeed", "holder"},
    {"java.lang.invoke.CallSite", 0, 16},
    {"java.lang.invoke.MemberName", 8, 24},
    {"java.lang.invoke.MethodHandleNatives$CallSiteContext", 16, 24},
    {"java.lang.invoke.ResolvedMethodName", 8, 16},
    {"java.util.concurrent.ConcurrentHashMap$CounterCell", 256, 272},
    {"java.util.concurrent.Exchanger$Node", 0, 272},
    {"java.util.concurrent.Exchanger$Slot", 256, 272},
    {"java.util.concurrent.ForkJoinPool", 256, 272},
    {"java.util.concurrent.ForkJoinPool$WorkQueue", 256, 400},
    {"java.util.concurrent.SubmissionPublisher$BufferedSubscription", 384, 400},
    {"java.util.concurrent.atomic.Striped64$Cell", 256, 272},
    {"jdk.internal.vm.StackChunk", 16, 24},
};

static struct class_gaps gaps_of(const struct size_evidence *evidence, size_t cls) {
    return cls < evidence->gaps.count ? evidence->gaps.items[cls] : (struct class_gaps){0};
}

static bool descends_from(const struct classes *classes, const struct heap_class *cls,
                          const struct heap_class *ancestor) {
    while (cls && cls != ancestor)
        cls = class_super(classes, cls);
    return cls != NULL;
}

static bool has_field(const struct classes *classes, const struct heap_class *cls,
                      const char *name) {
    for (uint32_t i = 0; i < cls->record.field_count; i++)
        if (catalog_string_is(classes->catalog, class_fields(classes, cls)[i].name_id, name))
            return true;
    return false;
}

static const struct heap_class *head_of(const struct padded_family *family,
                                        const struct classes *classes) {
    const struct heap_class *head = find(classes, family->name);
    if (!head || (family->with_field && !has_field(classes, head, family->with_field)))
        return NULL;
    return family->without_field && has_field(classes, head, family->without_field) ? NULL : head;
}

/* The most padding that fits in the gaps of the whole family. Alignment hides up to a unit of it,
 * so the usual amount is preferred where the gaps allow for it. */
static struct padding measure_padding(const struct padded_family *family,
                                      const struct heap_class *head, const struct layout *layout,
                                      const struct classes *classes,
                                      const struct size_evidence *evidence) {
    unsigned too_much = family->most + layout->alignment;
    struct padding padding = {head, too_much};
    for (size_t i = 0; i < classes->all.count; i++) {
        const struct heap_class *cls = &classes->all.items[i];
        uint64_t gap = gaps_of(evidence, i).smallest;
        if (!gap || cls->rule.element || !descends_from(classes, cls, head))
            continue;
        while (padding.bytes && layout_padded_bytes(layout, classes, cls, padding) > gap)
            padding.bytes--;
    }
    if (padding.bytes == too_much ||
        (padding.bytes >= family->usual && padding.bytes < family->usual + layout->alignment))
        padding.bytes = family->usual;
    return padding;
}

static void pad_family(const struct padded_family *family, const struct layout *layout,
                       struct classes *classes, const struct size_evidence *evidence) {
    const struct heap_class *head = head_of(family, classes);
    if (!head)
        return;
    struct padding padding = measure_padding(family, head, layout, classes, evidence);
    for (size_t i = 0; i < classes->all.count; i++) {
        struct heap_class *cls = &classes->all.items[i];
        if (cls->element_type || !descends_from(classes, cls, head))
            continue;
        cls->rule.base = layout_padded_bytes(layout, classes, cls, padding);
        /* Rounding may be off by one unit. More than that is a hole in the heap. */
        if (!cls->rule.element &&
            gaps_of(evidence, i).smallest == cls->rule.base + layout->alignment)
            cls->rule.base += layout->alignment;
    }
}

static void correct_by_gaps(const struct layout *layout, struct classes *classes,
                            const struct size_evidence *evidence) {
    bool dense =
        count_adjacent(classes, evidence, layout->alignment) * 10 >= evidence->samples.count * 9;
    for (size_t i = 0; i < COUNT_OF(padded_families); i++)
        pad_family(&padded_families[i], layout, classes, evidence);
    for (size_t i = 0; i < classes->all.count; i++) {
        struct size_rule *rule = &classes->all.items[i].rule;
        struct class_gaps gaps = gaps_of(evidence, i);
        if (rule->element || !gaps.smallest)
            continue;
        /* An application's own @Contended shows as the same wide gap after every instance. */
        bool contended = dense && gaps.count >= 8 && gaps.at_smallest * 10 >= gaps.count * 9 &&
                         gaps.smallest >= rule->base + 2 * (uint64_t)CONTENDED_PADDING;
        if (contended || gaps.smallest < rule->base)
            rule->base = gaps.smallest;
    }
}

static struct layout mat_layout(const struct classes *classes,
                                const struct size_evidence *evidence) {
    unsigned reference = evidence->arrays_overlap ? 4 : classes->id_size;
    return (struct layout){.name = "mat",
                           .model = MODEL_MAT,
                           .header = classes->id_size + reference,
                           .reference = reference,
                           .array_base = classes->id_size + reference + 4,
                           .alignment = evidence_alignment(evidence)};
}

static bool same_sizes(const struct layout *a, const struct layout *b) {
    return a->model == b->model && a->header == b->header && a->reference == b->reference &&
           a->array_base == b->array_base && a->alignment == b->alignment;
}

struct sizing sizes_decide(struct classes *classes, const struct size_evidence *evidence,
                           const struct size_options *options) {
    static const struct sizing stated = {{"stated", MODEL_STATED, .reference = 4, .alignment = 8},
                                         "dialect"};
    if (classes->states_sizes) {
        apply_formulas(&stated.layout, classes);
        return stated;
    }
    struct sizing sizing = detect(classes, evidence);
    if (options->like_mat || options->layout) {
        struct layout chosen = options->like_mat ? mat_layout(classes, evidence)
                                                 : completed(options->layout, classes, evidence);
        sizing = (struct sizing){chosen, "option",
                                 sizing.gaps_bound_sizes && same_sizes(&chosen, &sizing.layout)};
    }
    apply_formulas(&sizing.layout, classes);
    if (sizing.gaps_bound_sizes)
        correct_by_gaps(&sizing.layout, classes, evidence);
    return sizing;
}

uint64_t sizes_of_class_object(const struct sizing *sizing, const struct classes *classes,
                               const struct heap_class *cls, uint64_t gap) {
    if (sizing->layout.model == MODEL_RECORDED && cls->record.id % 8 == 1)
        return 0; /* GraalVM dumps the class object itself too, as an instance just before */
    struct size_rule rule = classes->all.items[classes->class_class].rule;
    uint64_t bytes = layout_class_object_bytes(&sizing->layout, classes, cls,
                                               size_by_rule(rule, 0, sizing->layout.alignment));
    /* Up to JDK 6 the statics lie elsewhere, which only the gap tells. */
    return sizing->gaps_bound_sizes && gap ? min_u64(bytes, gap) : bytes;
}
