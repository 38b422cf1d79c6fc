#include "analysis/owners.h"

#include "dump.h"
#include "report/workspace.h"

enum { CROWD = 2000 };

/* What the one holder with a field of the application shares with the crowd, and its place in it.
 */
static const struct {
    bool shares_class; /* or else the slot */
    int place;
} needles[] = {{true, 3},  {true, 500},  {true, 1301},  {true, CROWD - 1},
               {false, 3}, {false, 501}, {false, 1302}, {false, CROWD - 1}};

static uint64_t plant_crowd(struct dump *dump, bool shares_class, int place) {
    uint64_t wanted = dump_root(dump, dump_byte_array(dump, 100)),
             *all = NEW_ARRAY(uint64_t, CROWD);
    uint64_t task = DUMP_CLASS(dump, "java/util/concurrent/FutureTask", "outcome");
    uint64_t job = DUMP_CLASS(dump, "app/Job", "cache", .super = task);
    uint64_t other = DUMP_CLASS(dump, "app/Other", "spare, cache");
    for (int i = 0; i < CROWD; i++)
        all[i] = i != place     ? dump_instance(dump, job, VALUES(0, wanted))
                 : shares_class ? dump_instance(dump, job, VALUES(wanted, 0))
                                : dump_instance(dump, other, VALUES(0, wanted));
    dump_root(dump, dump_object_array(dump, all, CROWD));
    return wanted;
}

/* The second search has the first one's notes. */
TEST_EACH(the_applications_field_is_found_anywhere_in_a_crowd, COUNT_OF(needles)) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t wanted = plant_crowd(dump, needles[_i].shares_class, needles[_i].place);
    AUTO_DB sqlite3 *db = dump_import(dump);
    struct objects *objects = workspace_on(db)->objects;
    ck_assert(objects_load(objects));
    AUTO_ANALYSIS(analysis, objects);
    for (int search = 0; search < 2; search++) {
        const struct link *owner = best_owner_of(&analysis, node_of(objects, wanted), NULL);
        ck_assert_ptr_nonnull(owner);
        ck_assert_str_eq(owner->name, "cache");
        ck_assert_str_eq(owner->declared_by, needles[_i].shares_class ? "app.Job" : "app.Other");
    }
}
