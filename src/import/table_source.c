/* The tables `source` and `finding`. */
#include "format/names.h"
#include "import/tables.h"

/* NULL for an empty string. */
static char *as_utf8(const char *text, struct error *err) {
    return text[0] ? text_from_utf8((const uint8_t *)text, strlen(text), err) : NULL;
}

bool write_source(sqlite3 *db, const struct scan *scan, struct source_facts facts,
                  struct error *err) {
    static const char *const formats[] = {[FILE_BINARY] = "binary",
                                          [FILE_TEXT] = "text",
                                          [FILE_OLD_PROFILE] = "cpu=old",
                                          [FILE_DALVIK_SNAPSHOT] = "dalvik"};
    AUTO_FREE char *file = as_utf8(facts.file, err);
    AUTO_FREE char *member = as_utf8(scan->input.member, err);
    AUTO_FREE char *other_member = as_utf8(scan->input.other_member, err);
    AUTO_FREE char *damage = as_utf8(scan->damage.message, err);
    AUTO_STMT sqlite3_stmt *insert = sql_prepare(
        db, "INSERT INTO source VALUES (?,?,?,?,nullif(?, ''),?,?,?,?,?,?,?,?,?,?,?,?)", err);
    return SQL_RUN(
        insert, err, sql_text(file), sql_text(member), sql_text(other_member),
        sql_text(formats[scan->kind]), sql_text(scan->version),
        sql_int_if(scan->kind == FILE_BINARY && scan->version[0], scan->id_size),
        sql_id(scan->time_ms), sql_int(scan->input.file_bytes), sql_int(scan->input.dump_bytes),
        sql_int(error_is_set(&scan->damage)), sql_text(damage), sql_int(scan->findings.lost_bytes),
        sql_int(scan->snapshot_count), sql_int(scan->findings.of[FINDING_UNKNOWN_RECORD].count),
        sql_text(facts.options), sql_text(TOOLKIT_VERSION),
        facts.identity ? sql_blob(facts.identity, strlen(facts.identity)) : SQL_NULL);
}

static bool write_finding(sqlite3_stmt *insert, const struct scan *scan, enum finding_kind kind,
                          struct finding finding, struct error *err) {
    static const char *const severities[] = {"note", "warning", "error"};
    const struct finding_type *type = &finding_types[kind];
    AUTO_FREE char *detail = as_utf8(finding.detail, err);
    bool is_placed = finding.position != NO_POSITION, has_lines = scan_is_text(scan);
    return SQL_RUN(insert, err, sql_text(type->code), sql_text(severities[type->severity]),
                   sql_int_if(is_placed && !has_lines, finding.position),
                   sql_int_if(is_placed && has_lines, finding.position), sql_int(finding.count),
                   sql_int_if(finding.bytes, finding.bytes), sql_text(detail),
                   sql_text(type->meaning));
}

/* Each lost range has a row, and those beyond the list share one. */
bool write_findings(sqlite3 *db, const struct scan *scan, struct error *err) {
    const struct findings *findings = &scan->findings;
    AUTO_STMT sqlite3_stmt *insert =
        sql_prepare(db, "INSERT INTO finding VALUES (?,?,?,?,?,?, ? || '; ' || ? || '.')", err);
    for (enum finding_kind kind = 0; kind < FINDING_LIMIT; kind++) {
        struct finding finding = findings->of[kind];
        for (size_t i = 0;
             kind == FINDING_LOST && i < min_u64(findings->lost_ranges, MAX_LISTED_RANGES); i++) {
            struct finding range = finding;
            range.position = findings->lost[i].offset;
            finding.count -= range.count = 1;
            finding.bytes -= range.bytes = findings->lost[i].bytes;
            finding.position = NO_POSITION;
            write_finding(insert, scan, kind, range, err);
        }
        if (finding.count)
            write_finding(insert, scan, kind, finding, err);
    }
    return !error_is_set(err);
}
