#include "report/intervals.h"

bool intervals_read(struct intervals *intervals, sqlite3 *db, int64_t most, struct error *err) {
    static const int64_t round[] = {10,     20,     50,     100,     200,    500,
                                    1000,   2000,   5000,   10000,   30000,  60000,
                                    120000, 300000, 600000, 1800000, 3600000};
    AUTO_STMT sqlite3_stmt *row =
        sql_prepare(db,
                    "SELECT started_ms, from_ms, until_ms, step_ms FROM recording"
                    " WHERE step_ms BETWEEN 1 AND 1 << 50 AND from_ms BETWEEN 0 AND until_ms - 1"
                    "  AND until_ms < 1 << 50",
                    err);
    if (!row || !sql_next(row, err))
        return false;
    int64_t finest = sqlite3_column_int64(row, 3);
    *intervals = (struct intervals){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                    sqlite3_column_int64(row, 2), finest, finest};
    for (size_t i = 0; i < COUNT_OF(round) && interval_count(intervals) > most; i++)
        intervals->step_ms = round[i] % finest ? intervals->step_ms : round[i];
    while (interval_count(intervals) > most)
        intervals->step_ms *= 2;
    return true;
}
