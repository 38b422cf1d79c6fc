/* Turns the flags that choose reports and rows into a request. These exit on wrong usage. */
#pragma once

#include "cli/flags.h"
#include "report/request.h"

struct report_flags {
    const struct report_set *set;
    const char *reports[MAX_CHOSEN_REPORTS]; /* in the order of the set */
    const char *filters[FILTER_LIMIT];
    const char *top, *offset, *sort, *quick, *under;
    const char *group_by, *values;
    char sort_column[256];
};

void add_report_flags(struct command *command, struct report_flags *flags);
/* --offset alone, for a tool that has no reports. */
void add_offset_flag(struct command *command, struct report_flags *flags);
/* Checks all it can, so that no import is wasted on a typing error. It borrows from `flags`. */
struct request request_from(struct report_flags *flags);
