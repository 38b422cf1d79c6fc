#include "store/labels.h"

#include <string.h>

#include "format/names.h"
#include "store/database.h"
#include "store/draft.h"
#include "store/pages.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* Keys become column names in other engines, which ignore case and need quotes around dots. */
bool labels_check(const char *const *labels, struct error *err) {
    for (size_t i = 0; labels[i]; i++) {
        size_t length = strcspn(labels[i], "=");
        if (!labels[i][length])
            return error_set(err, ERROR_INPUT, "a label is KEY=VALUE, such as host=web1, not '%s'",
                             labels[i]);
        if (!strspn(labels[i], LETTERS) || strspn(labels[i], LETTERS "0123456789_") != length)
            return error_set(err, ERROR_INPUT,
                             "a label's key is a lower-case letter and then any of a-z, 0-9 and _, "
                             "not '%.*s'",
                             (int)length, labels[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strncmp(labels[earlier], labels[i], length + 1) == 0)
                return error_set(err, ERROR_INPUT, "the label %.*s is given twice", (int)length,
                                 labels[i]);
    }
    return true;
}

bool labels_write(sqlite3 *db, const char *const *labels, struct error *err) {
    if (!sql_exec(db, "DELETE FROM label", err))
        return false;
    AUTO_STMT sqlite3_stmt *insert = sql_prepare(db, "INSERT INTO label VALUES (?,?)", err);
    for (; *labels; labels++) {
        AUTO_FREE char *key = text_from_utf8((const uint8_t *)*labels, strlen(*labels), err);
        char *value = key;
        strsep(&value, "=");
        SQL_FIND(insert, err, sql_text(key), sql_text(value));
    }
    return !error_is_set(err);
}

/* A temporary table hides the stored one of the same name. */
bool labels_override(sqlite3 *db, const char *const *labels, struct error *err) {
    return sql_exec(db, "CREATE TEMP TABLE label AS SELECT * FROM main.label", err) &&
           labels_write(db, labels, err);
}

static bool copy_with_labels(sqlite3 *from, const char *path, const char *const *labels,
                             struct error *err) {
    AUTO_DB sqlite3 *to = database_create(path, err);
    if (!to || !database_complete(to, err))
        return false;
    pages_match(to, from);
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    if (!backup)
        return sql_failed(to, err);
    sqlite3_backup_step(backup, -1);
    return sqlite3_backup_finish(backup) == SQLITE_OK ? labels_write(to, labels, err)
                                                      : sql_failed(to, err);
}

/* Readers take no locks, so a database that has its name must not be written to. */
bool labels_store(const char *path, const char *const *labels, bool *changed, struct error *err) {
    AUTO_DB sqlite3 *db = database_open(path, err);
    int64_t differ = 0;
    if (!db || !labels_override(db, labels, err) ||
        !sql_read_int(db,
                      "SELECT 1 FROM (SELECT * FROM main.label UNION ALL SELECT * FROM temp.label)"
                      " GROUP BY key, value HAVING count(*) = 1",
                      &differ, err))
        return false;
    *changed = differ;
    CLEANUP(draft_discard) struct draft draft = {.fd = -1};
    return !differ ||
           (draft_create(&draft, path, err) && copy_with_labels(db, draft.path, labels, err) &&
            draft_publish(&draft, path, true, err));
}
