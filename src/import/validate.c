#include "import/validate.h"

#include <unistd.h>

#include "heap/repair.h"
#include "import/tables.h"
#include "store/database.h"
#include "store/draft.h"

static bool check(const char *file, const struct import_options *options, struct checker *checker,
                  struct error *err) {
    struct input *input = input_open(file, options->member, options->progress, err);
    struct scan_request request = {&checker_visitor, checker, options->snapshot};
    bool ok = input && scan_input(input, &request, checker->scan, err) &&
              (!checker->scan->snapshot || checker_finish(checker, err));
    input_close(input);
    return ok;
}

static bool repair(const char *file, const struct import_options *options, struct checker *checker,
                   const char *path, bool replace, struct error *err) {
    if (checker->scan->kind != FILE_BINARY || !checker->scan->version[0])
        return error_set(
            err, ERROR_INPUT,
            checker->scan->kind == FILE_BINARY
                ? "it holds nothing to repair"
                : "only binary hprof is repaired; hprof-import reads all it can of this file as it is");
    CLEANUP(draft_discard) struct draft draft = {.fd = -1};
    struct input *again = input_open(file, options->member, options->progress, err);
    FILE *out = again && draft_create(&draft, path, err) ? fdopen(dup(draft.fd), "w") : NULL;
    bool ok = (out || error_errno(err, "cannot write %s", path)) &&
              repair_write(checker, again, out, err);
    if (out && fclose(out) != 0)
        ok = error_errno(err, "cannot write %s", path);
    input_close(again);
    if (!ok || !draft_publish(&draft, path, replace, err))
        return false;
    progress_clear(options->progress);
    tell(options->listener, "wrote %s%s", path,
         checker->scan->snapshot_count > 1 ? ", with one heap snapshot; --snapshot N chooses it"
                                           : "");
    return true;
}

sqlite3 *validate_file(const char *file, const struct import_options *options, const char *repaired,
                       bool replace, struct error *err) {
    AUTO_FREE struct scan *scan = allocate(sizeof *scan, err);
    if (!scan)
        return NULL;
    struct checker checker = {.scan = scan};
    sqlite3 *db = check(file, options, &checker, err) ? database_create(NULL, err) : NULL;
    bool ok = db && write_source(db, scan, (struct source_facts){file, ""}, err) &&
              check_extensions(&scan->catalog, err) && write_findings(db, scan, err) &&
              database_complete(db, err) &&
              (!repaired || repair(file, options, &checker, repaired, replace, err));
    progress_clear(options->progress);
    checker_free(&checker);
    catalog_free(&scan->catalog);
    if (ok)
        return db;
    sqlite3_close(db);
    return NULL;
}
