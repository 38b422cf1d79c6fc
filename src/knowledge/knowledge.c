#include "knowledge/knowledge.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/embed.h"
#include "base/interner.h"
#include "base/pattern.h"

EMBED_TEXT(plumbing_json, "knowledge/rules/plumbing.json");
EMBED_TEXT(jdk_json, "knowledge/rules/jdk.json");
EMBED_TEXT(jdk_collections_json, "knowledge/rules/jdk-collections.json");
EMBED_TEXT(concurrency_json, "knowledge/rules/concurrency.json");
EMBED_TEXT(off_heap_json, "knowledge/rules/off-heap.json");
EMBED_TEXT(jdk_printable_json, "knowledge/rules/jdk-printable.json");
EMBED_TEXT(guava_collections_json, "knowledge/rules/guava-collections.json");
EMBED_TEXT(caffeine_collections_json, "knowledge/rules/caffeine-collections.json");
EMBED_TEXT(fastutil_collections_json, "knowledge/rules/fastutil-collections.json");
EMBED_TEXT(eclipse_collections_json, "knowledge/rules/eclipse-collections.json");
EMBED_TEXT(jctools_collections_json, "knowledge/rules/jctools-collections.json");
EMBED_TEXT(scala_collections_json, "knowledge/rules/scala-collections.json");
EMBED_TEXT(kotlin_collections_json, "knowledge/rules/kotlin-collections.json");
EMBED_TEXT(android_json, "knowledge/rules/android.json");
EMBED_TEXT(servers_json, "knowledge/rules/servers.json");

static const struct {
    const char *name, *text;
} built_in[] = {{"plumbing.json", plumbing_json},
                {"jdk.json", jdk_json},
                {"jdk-collections.json", jdk_collections_json},
                {"concurrency.json", concurrency_json},
                {"off-heap.json", off_heap_json},
                {"jdk-printable.json", jdk_printable_json},
                {"guava-collections.json", guava_collections_json},
                {"caffeine-collections.json", caffeine_collections_json},
                {"fastutil-collections.json", fastutil_collections_json},
                {"eclipse-collections.json", eclipse_collections_json},
                {"jctools-collections.json", jctools_collections_json},
                {"scala-collections.json", scala_collections_json},
                {"kotlin-collections.json", kotlin_collections_json},
                {"android.json", android_json},
                {"servers.json", servers_json}};

enum { MAX_FILE_BYTES = 16 << 20 };

/* One of the names or globs in a rule's `class`. */
struct pattern {
    const char *text;
    size_t plain_length; /* up to its first wildcard */
    uint32_t rule;
};

typedef VEC(struct pattern) pattern_vec;

struct knowledge {
    json_t *documents; /* which the rules borrow from */
    VEC(struct rule) rules;
    pattern_vec patterns;
    pattern_vec plumbing; /* apart from the others, since every frame is looked up in these */
    const char *application;
    uint64_t digest;
};

static bool add_rule(struct knowledge *knowledge, json_t *json, const char *file, int line,
                     struct error *err) {
    struct rule rule = {0};
    if (json_is_object(json) && json_object_size(json) == (json_object_get(json, "note") != NULL))
        return true; /* only a comment */
    if (!rule_read(json, !file, &rule, err))
        return false;
    rule.file = file;
    rule.line = line;
    pattern_vec *patterns =
        rule.role == ROLE_PLUMBING ? &knowledge->plumbing : &knowledge->patterns;
    for (size_t i = 0; !i || word_at(rule.classes, i); i++) {
        const char *text = rule.classes ? word_at(rule.classes, i) : "*";
        if (!VEC_PUSH(
                *patterns, err,
                (struct pattern){text, strcspn(text, "*?"), (uint32_t)knowledge->rules.count}))
            return false;
    }
    return VEC_PUSH(knowledge->rules, err, rule);
}

/* Jansson keeps no positions, so this finds the items of a list by parsing each once more. */
struct item_finder {
    const char *at; /* where an item starts */
    int line;
};

/* Moves on by `length`, and past any of the characters in `between`. */
static void skip(struct item_finder *finder, size_t length, const char *between) {
    for (length += strspn(finder->at + length, between); length; length--)
        finder->line += *finder->at++ == '\n';
}

static void skip_item(struct item_finder *finder) {
    json_error_t end;
    json_decref(json_loads(finder->at, JSON_DISABLE_EOF_CHECK, &end));
    skip(finder, (size_t)end.position, " \t\r\n,");
}

/* The text is a list of rules, or just one. */
static bool add_text(struct knowledge *knowledge, const char *name, const char *text, size_t size,
                     bool is_built_in, struct error *err) {
    json_error_t fault;
    json_t *document = json_loadb(text, size, JSON_REJECT_DUPLICATES, &fault);
    if (!document)
        return error_set(err, ERROR_INPUT, "%s:%d:%d: rules must be JSON in UTF-8: %s", name,
                         fault.line, fault.column, fault.text);
    json_t *file = json_string_nocheck(name);
    if (json_array_append_new(knowledge->documents, json_pack("[oo]", document, file)) != 0)
        return error_no_memory(err);
    knowledge->digest = hash_add(knowledge->digest, hash_bytes(text, size));
    bool is_list = json_is_array(document);
    struct item_finder finder = {text, 1};
    skip(&finder, 0, " \t\r\n");
    skip(&finder, is_list, " \t\r\n");
    for (size_t i = 0; i < (is_list ? json_array_size(document) : 1); i++, skip_item(&finder)) {
        struct error cause = {0};
        if (!add_rule(knowledge, is_list ? json_array_get(document, i) : document,
                      is_built_in ? NULL : json_string_value(file), finder.line, &cause))
            return error_set(err, cause.kind, "%s:%d: rule %zu: %s", name, finder.line, i + 1,
                             cause.message);
    }
    return true;
}

struct knowledge *knowledge_new(struct error *err) {
    struct knowledge *knowledge = allocate(sizeof *knowledge, err);
    if (!knowledge)
        return NULL;
    knowledge->documents = json_array();
    knowledge->digest = hash_bytes(TOOLKIT_VERSION, sizeof TOOLKIT_VERSION);
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        const char *text = built_in[i].text;
        if (!add_text(knowledge, built_in[i].name, text, strlen(text), true, err)) {
            knowledge_free(knowledge);
            return NULL;
        }
    }
    return knowledge;
}

bool knowledge_add_file(struct knowledge *knowledge, const char *path, struct error *err) {
    AUTO_FREE char *text = allocate(MAX_FILE_BYTES + 1, err);
    if (!text)
        return false;
    FILE *file = fopen(path, "rbe");
    size_t size = file ? fread(text, 1, MAX_FILE_BYTES, file) : 0;
    if (!file || ferror(file))
        error_record_errno(err, "cannot read the rules %s", path);
    if (file)
        fclose(file);
    if (size == MAX_FILE_BYTES)
        return error_set(err, ERROR_INPUT, "%s: a file of rules has less than 16 MiB", path);
    size_t mark = size && strncmp(text, "\uFEFF", 3) == 0 ? 3 : 0; /* from Windows's editors */
    return !error_is_set(err) && add_text(knowledge, path, text + mark, size - mark, false, err);
}

void knowledge_free(struct knowledge *knowledge) {
    if (!knowledge)
        return;
    json_decref(knowledge->documents);
    VEC_FREE(knowledge->rules);
    VEC_FREE(knowledge->patterns);
    VEC_FREE(knowledge->plumbing);
    free(knowledge);
}

uint64_t knowledge_digest(const struct knowledge *knowledge) {
    return knowledge->digest;
}

/* Most patterns are a name or a package, which need no glob. */
static bool matches(const struct pattern *pattern, const char *name) {
    if (strncmp(pattern->text, name, pattern->plain_length) != 0)
        return false;
    const char *rest = pattern->text + pattern->plain_length;
    name += pattern->plain_length;
    return !*rest ? !*name : strcmp(rest, "*") == 0 || pattern_matches(rest, name);
}

static const struct rule *next_match(const struct knowledge *knowledge, const pattern_vec *patterns,
                                     const char *name, size_t *place) {
    size_t length = strlen(name);
    while (*place < patterns->count) {
        const struct pattern *pattern = &patterns->items[patterns->count - ++*place];
        size_t plain = pattern->plain_length; /* most differ in its last letter */
        if (plain <= length && (!plain || name[plain - 1] == pattern->text[plain - 1]) &&
            matches(pattern, name))
            return &knowledge->rules.items[pattern->rule];
    }
    return NULL;
}

const struct rule *knowledge_next_rule(const struct knowledge *knowledge, const char *class_name,
                                       size_t *place) {
    return next_match(knowledge, &knowledge->patterns, class_name, place);
}

const struct rule *knowledge_next_with(const struct knowledge *knowledge, enum role role,
                                       size_t *place) {
    while (*place < knowledge->rules.count) {
        const struct rule *rule = &knowledge->rules.items[knowledge->rules.count - ++*place];
        if (rule->role == role)
            return rule;
    }
    return NULL;
}

const struct rule *knowledge_user_rules(const struct knowledge *knowledge, size_t *count) {
    const struct rule *end = knowledge->rules.items + knowledge->rules.count, *first = end;
    while (first[-1].file) /* the built-in ones come before */
        first--;
    *count = (size_t)(end - first);
    return first;
}

const struct rule *knowledge_method_rule(const struct knowledge *knowledge, enum role role,
                                         const char *class_name, const char *method) {
    const struct rule *rule;
    for (size_t place = 0; (rule = knowledge_next_rule(knowledge, class_name, &place));)
        if (rule->role == role && (!rule->names || has_word(rule->names, method)))
            break;
    return rule;
}

const struct rule *knowledge_tier_rule(const struct knowledge *knowledge, const char *class_name) {
    return next_match(knowledge, &knowledge->plumbing, class_name, &(size_t){0});
}

void knowledge_set_application(struct knowledge *knowledge, const char *patterns) {
    knowledge->application = patterns;
    knowledge->digest = hash_add_text(knowledge->digest, patterns);
}

const char *knowledge_application_patterns(const struct knowledge *knowledge) {
    return knowledge->application;
}

const struct knowledge *knowledge_built_in(struct error *err) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct knowledge *shared;
    pthread_mutex_lock(&lock);
    const struct knowledge *knowledge = shared ? shared : (shared = knowledge_new(err));
    pthread_mutex_unlock(&lock);
    return knowledge;
}
