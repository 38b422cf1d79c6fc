/* Rules from a file: what they change, and what a bad one is told. */
#include "dump.h"
#include "exercise.h"
#include "render.h"

static struct knowledge *knowledge_with(const char *rules, struct error *err) {
    AUTO_MEMORY_FILE struct memory_file file = memory_file_new(rules, strlen(rules));
    struct knowledge *knowledge = knowledge_new(err);
    REQUIRE_OK(err);
    knowledge_add_file(knowledge, file.path, err);
    return knowledge;
}

/* Single quotes stand for double ones. */
static const char *json(const char *text) {
    char *copy = format("%s", text);
    for (char *quote; (quote = strchr(copy, '\''));)
        *quote = '"';
    return copy;
}

static const char *const bad_rules[][2] = {
    {"[\n{'class': 'a', 'is': 'part'},\n{'class' 'b'}]", ":3:12: rules must be JSON"},
    {"", "rules must be JSON"},
    {"\xFF\xFE[", "in UTF-8"},
    {"[{'class': 'a', 'class': 'b'}]", "duplicate"},
    {"[{'note': 'é'},\r\n\r\n  3]", ":3: rule 2: a rule is an object"},
    {"\n{'class': 'a'}", ":2: rule 1: \"is\" must be one of: collection, map, part,"},
    {"[{'is': 'part'}]", "it needs a \"class\""},
    {"[{'class': ['a', 1], 'is': 'part'}]", "\"class\" takes a name or a list"},
    {"[{'class': [], 'is': 'part'}]", "\"class\" takes a name or a list"},
    {"[{'class': 'a', 'is': 'part', 'feilds': {}}]", "has no key \"feilds\""},
    {"[{'class': 'a', 'is': 'map', 'decoder': 'array'}]",
     "\"decoder\" must be one of: table, chain,"},
    {"[{'class': 'a', 'is': 'collection', 'decoder': 'array'}]", "\"fields\" lacks \"array\""},
    {"[{'class': 'a', 'is': 'future', 'fields': {'size': 'n'}}]", "no use for \"size\""},
    {"[{'class': 'a', 'is': 'future', 'fields': {'state': ''}}]", "\"state\" takes a name"},
    {"[{'class': 'a', 'is': 'future', 'fields': []}]", "\"fields\" takes an object"},
    {"[{'class': 'a', 'is': 'map', 'decoder': 'empty', 'skips_nulls': 1}]", "true or false"},
    {"[{'class': 'a', 'is': 'thread'}]", "only a built-in rule"},
    {"{'class': 'a', 'is': 'future', 'fields': {'state': 'a.'}}",
     ":1: rule 1: \"state\" takes a field or a path"},
    {"{'class': 'a', 'is': 'future', 'fields': {'state': ['a[0][1].b', 'a[x']}}", "not \"a[x\""},
    {"{'class': 'a', 'is': 'future', 'fields': {'state': 'a[1]b'}}", "not \"a[1]b\""},
    {"{'class': 'a', 'is': 'future', 'fields': {'state': '.a'}}", "not \".a\""},
    {"{'class': 'a', 'is': 'box', 'of': 'banana', 'fields': {'value': 'v'}}",
     "\"of\" must be one of"},
    {"{'class': 'a', 'is': 'executor'}", "lacks \"queue\" or \"queues\""},
    {"{'class': 'a', 'is': 'marker'}", "needs \"static_of\""},
    {"{'class': ['A$$Lambda/0x1', 'A$$Lambda/*', 'org/lib/*'], 'is': 'part'}", "not \"org/lib/*\""},
    {"{'extends': 'org/Base', 'is': 'part'}", "has dots"},
    {"{'class': 'a', 'is': 'application', 'of': 'b'}",
     "a rule with \"is\": \"application\" has no key"},
    {"{'class': 'a', 'is': 'fixed-size', 'fields': {'size': 'n'}}", "it takes nothing"},
    {"{'class': 'a', 'is': 'string-builder', 'fields': {'key': 'n'}}",
     "it takes array, coder, size"},
    {"{'class': 'a', 'is': 'list'}", "box, string-builder, thread-local-map"},
};

TEST_EACH(a_bad_rule_is_refused_with_its_file_and_place, COUNT_OF(bad_rules)) {
    struct error err = {0};
    AUTO_KNOWLEDGE struct knowledge *knowledge UNUSED =
        knowledge_with(json(bad_rules[_i][0]), &err);
    ck_assert_int_eq(err.kind, ERROR_INPUT);
    ck_assert(strstr(err.message, "/proc/self/fd/") || strstr(err.message, "/tmp/hprof-"));
    ASSERT_CONTAINS(err.message, bad_rules[_i][1]);
}

/* app.Shop.ORDERS is a lib.Bag, with 3 items of 2 MB in an array of 4. */
static sqlite3 *bag_of_orders(const struct knowledge *at_import) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t items[4] = {0};
    for (int i = 0; i < 3; i++)
        items[i] = dump_byte_array(dump, 2000000);
    uint64_t bag = dump_instance(dump, DUMP_CLASS(dump, "lib/Bag", "slots, int used"),
                                 VALUES(dump_object_array(dump, items, 4), 3));
    DUMP_CLASS(dump, "app/Shop", .statics = {{"ORDERS", TYPE_OBJECT, bag}});
    return dump_import_with(dump, (struct import_options){.jobs = 1, .knowledge = at_import});
}

#define BAG(fields)                                                                                \
    "{'class': 'lib.Bag', 'is': 'collection', 'decoder': 'array', 'fields': {" fields "}}"
#define AS_IT_IS "lib.Bag.slots|java.lang.Object[]|null"
#define AS_A_COLLECTION "app.Shop.ORDERS|lib.Bag|3"

static const char *const bag_rules[][2] = {
    {"[]", AS_IT_IS},
    {BAG("'array': 'slots', 'size': 'used'"), AS_A_COLLECTION},
    {"\uFEFF[\r\n" BAG("'array': ['items', 'slots'], 'size': 'used'") "\r\n]\r\n", AS_A_COLLECTION},
    {BAG("'array': 'items', 'size': 'used'"), AS_IT_IS},
    {BAG("'array': 'slots', 'size': 'count'"), AS_IT_IS},
    {"[" BAG("'array': 'slots', 'size': 'used'") "," BAG("'array': 'items'") "]", AS_A_COLLECTION},
    {"{'class': 'lib.*', 'is': 'plumbing'}", "app.Shop.ORDERS|lib.Bag|null"},
    {"[{'class': 'lib.*', 'is': 'plumbing'}, {'class': '*.Ba?', 'is': 'application'}]", AS_IT_IS},
};

static const char *suspect_under(sqlite3 *db, const struct knowledge *knowledge) {
    struct error err = {0};
    AUTO_WORKSPACE struct workspace *workspace = workspace_of(db, knowledge, &err);
    REQUIRE_OK(&err);
    const char *stored =
        ask(workspace, (struct request){.sql = "SELECT holder, class, items FROM suspect"}, "csv");
    json_auto_t *rows = workspace_rows(workspace, &(struct request){{{&leaks_report}}, 1}, &err);
    REQUIRE_OK(&err);
    const char *row = row_values(json_array_get(rows, 0), "holder class items");
    ASSERT_CONTAINS(stored, format("\n%.*s,", (int)strcspn(row, "|"), row));
    return row;
}

TEST_EACH(a_rule_holds_only_where_it_fits, COUNT_OF(bag_rules)) {
    struct error err = {0};
    AUTO_KNOWLEDGE struct knowledge *knowledge = knowledge_with(json(bag_rules[_i][0]), &err);
    REQUIRE_OK(&err);
    ck_assert_str_eq(suspect_under(bag_of_orders(NULL), knowledge), bag_rules[_i][1]);
}

TEST(a_stored_result_is_not_shown_for_other_rules) {
    struct error err = {0};
    AUTO_KNOWLEDGE struct knowledge *knowledge = knowledge_with(json(bag_rules[1][0]), &err);
    sqlite3 *db = bag_of_orders(knowledge);
    ASSERT_ROWS(db, "SELECT holder FROM suspect", "app.Shop.ORDERS");
    ck_assert_str_eq(suspect_under(db, NULL), AS_IT_IS);

    db = bag_of_orders(knowledge);
    query_rows(db, "UPDATE suspect SET items = 7");
    ck_assert_str_eq(suspect_under(db, knowledge), "app.Shop.ORDERS|lib.Bag|7");
}
