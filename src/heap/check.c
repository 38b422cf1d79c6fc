#include "heap/check.h"

#include <inttypes.h>

#include "heap/waiting.h"

/* From JDK 17 a dump refers to archived class objects that it does not hold. */
enum { FIRST_SIFT = 1 << 16, USUAL_DANGLING = 2500 };

void report_duplicate(struct findings *findings, uint64_t id, uint64_t position) {
    findings_add(findings, FINDING_DUPLICATE_ID, position, 1, "The id 0x%" PRIx64 " is used again",
                 id);
}

void report_dangling_root(struct findings *findings, uint64_t id, uint64_t position) {
    findings_add(findings, FINDING_DANGLING_ROOT, position, id != 0,
                 "The root 0x%" PRIx64 " is no object", id);
}

void report_dangling(struct findings *findings, uint64_t dangling, uint64_t references,
                     struct open_reference first) {
    findings_add(findings, FINDING_DANGLING, first.position, dangling,
                 "A reference to 0x%" PRIx64 " finds no object", first.id);
    if (dangling > USUAL_DANGLING + references / 100)
        findings_add(findings, FINDING_MANY_DANGLING, first.position, dangling,
                     "%" PRIu64 "%% of the references find no object", dangling * 100 / references);
}

static void sift(struct checker *checker) {
    size_t kept = 0;
    for (size_t i = 0; i < checker->references.count; i++)
        if (!id_set_has(&checker->ids, checker->references.items[i].id))
            checker->references.items[kept++] = checker->references.items[i];
    checker->references.count = kept;
    checker->sift_at = FIRST_SIFT + 3 * kept;
}

/* Most targets come soon after their holder, so they are looked for a batch at a time. */
static ALWAYS_INLINE bool add_reference(struct checker *checker, uint64_t id, struct error *err) {
    if (!id)
        return true;
    checker->reference_count++;
    if (UNLIKELY(checker->references.count >= checker->sift_at))
        sift(checker);
    return VEC_PUSH(checker->references, err, (struct open_reference){id, checker->position});
}

static bool check_instance(void *self, const struct object_record *record, uint32_t index,
                           struct error *err) {
    struct checker *checker = self;
    const struct heap_class *cls = &checker->classes.all.items[index];
    unsigned id_size = checker->classes.id_size;
    checker->position = record->offset;
    class_check_instance(&checker->classes, cls, record);
    for (uint32_t i = 0; i < cls->reference_count; i++) {
        uint32_t offset = checker->classes.references.items[cls->first_reference + i].offset;
        if (offset + id_size > record->length)
            break;
        if (!add_reference(checker, load_id(record->data + offset, id_size), err))
            return false;
    }
    return true;
}

static bool on_object(void *self, const struct object_record *record, struct error *err) {
    struct checker *checker = self;
    uint32_t cls = classes_classify(&checker->classes, record, err);
    if (cls == NO_CLASS)
        return false;
    checker->position = record->offset;
    if (UNLIKELY(!id_set_add(&checker->ids, record->id, err))) {
        if (error_is_set(err))
            return false;
        report_duplicate(&checker->scan->findings, record->id, record->offset);
    }
    if (record->element_type || record->stated_words)
        return true;
    return checker->classes.all.items[cls].decodable
               ? check_instance(checker, record, cls, err)
               : waiting_add(&checker->waiting, record, cls, err);
}

static bool on_elements(void *self, uint32_t first UNUSED, const uint8_t *ids, uint32_t count,
                        struct error *err) {
    struct checker *checker = self;
    unsigned id_size = checker->classes.id_size;
    for (size_t i = 0; i < count; i++)
        if (!add_reference(checker, load_id(ids + i * id_size, id_size), err))
            return false;
    return true;
}

static bool is_dumped(const struct classes *classes, uint64_t id) {
    uint32_t index = map_get(&classes->by_id, id);
    return index != NO_CLASS && classes->all.items[index].dumped;
}

static bool on_class(void *self, const struct class_record *record, struct error *err) {
    struct checker *checker = self;
    checker->position = record->offset;
    if (id_set_add(&checker->ids, record->id, err)) {
        const uint64_t links[] = {record->super_id, record->loader_id, record->signers_id,
                                  record->domain_id};
        for (size_t i = 0; i < COUNT_OF(links); i++)
            add_reference(checker, links[i], err);
        for (size_t i = 0; i < record->constant_count + record->static_count; i++)
            if (record->members[i].type == TYPE_OBJECT)
                add_reference(checker, record->members[i].value, err);
    } else if (!is_dumped(&checker->classes, record->id)) {
        report_duplicate(&checker->scan->findings, record->id, record->offset);
    }
    return !error_is_set(err) && classes_add_dump(&checker->classes, record, err);
}

static bool on_root(void *self, const struct root_record *record, struct error *err) {
    struct checker *checker = self;
    return id_set_has(&checker->ids, record->id) ||
           VEC_PUSH(checker->roots, err, (struct open_reference){record->id, record->offset});
}

static bool on_begin(void *self, unsigned id_size, struct error *err) {
    struct checker *checker = self;
    checker_free(checker);
    return classes_start(&checker->classes, &checker->scan->catalog, id_size,
                         scan_is_android(checker->scan), err);
}

const struct heap_visitor checker_visitor = {.begin = on_begin,
                                             .class_dump = on_class,
                                             .object = on_object,
                                             .elements = on_elements,
                                             .root = on_root};

bool checker_finish(struct checker *checker, struct error *err) {
    struct findings *findings = &checker->scan->findings;
    if (!waiting_visit(&checker->waiting, &checker->classes, check_instance, checker, err))
        return false;
    sift(checker);
    if (checker->references.count)
        report_dangling(findings, checker->references.count, checker->reference_count,
                        checker->references.items[0]);
    for (size_t i = 0; i < checker->roots.count; i++)
        if (!id_set_has(&checker->ids, checker->roots.items[i].id))
            report_dangling_root(findings, checker->roots.items[i].id,
                                 checker->roots.items[i].position);
    return classes_finish(&checker->classes, err);
}

void checker_free(struct checker *checker) {
    classes_free(&checker->classes);
    id_set_free(&checker->ids);
    VEC_FREE(checker->waiting);
    VEC_FREE(checker->references);
    VEC_FREE(checker->roots);
    *checker = (struct checker){.scan = checker->scan};
}
