#include "parse/findings.h"

#include <stdarg.h>
#include <stdio.h>

const struct finding_type finding_types[FINDING_LIMIT] = {
#define FINDING(name, code, severity, meaning) {code, meaning, SEVERITY_##severity},
#include "parse/findings.def"
#undef FINDING
};

void findings_add(struct findings *findings, enum finding_kind kind, uint64_t position,
                  uint64_t count, const char *detail, ...) {
    struct finding *finding = &findings->of[kind];
    if (count && !finding->count) {
        va_list args;
        va_start(args, detail);
        vsnprintf(finding->detail, sizeof finding->detail, detail, args);
        va_end(args);
        finding->position = position;
    }
    finding->count += count;
}

void findings_add_lost(struct findings *findings, uint64_t offset, uint64_t bytes) {
    if (findings->lost_ranges < MAX_LISTED_RANGES)
        findings->lost[findings->lost_ranges] = (struct lost_range){offset, bytes};
    findings->lost_ranges++;
    findings->lost_bytes += bytes;
    findings->of[FINDING_LOST].bytes += bytes;
    findings_add(findings, FINDING_LOST, offset, bytes > 0, "These bytes cannot be read");
}

enum finding_kind findings_first_error(const struct findings *findings) {
    enum finding_kind kind = 0;
    while (kind < FINDING_LIMIT &&
           !(findings->of[kind].count && finding_types[kind].severity == SEVERITY_ERROR))
        kind++;
    return kind;
}

void findings_forget_heap(struct findings *findings) {
    for (enum finding_kind kind = FINDING_DUPLICATE_ID; kind < FINDING_LIMIT; kind++)
        findings->of[kind].count = 0;
}
