#include "cli/choose.h"

#include "cli/cli.h"

static void add_report_flags(struct command *command, struct question *question) {
    command_add(command, (struct flag){
                             .help = "Reports (with none, the quick ones that there is data for)"});
    for (size_t i = 0; i < question->set->count; i++) {
        const struct report *report = question->set->reports[i];
        command_add(command,
                    (struct flag){report->name, report->argument, report->help,
                                  &question->reports[i], .once = report->argument != NULL});
    }
    command_add(
        command,
        (struct flag){
            .help =
                "Rows (a PATTERN matches part of a name, or all if it has * or ? or is =NAME)"});
}

void add_question_flags(struct command *command, struct question *question) {
    if (question->set)
        add_report_flags(command, question);
    for (const struct row_flag *flag = row_flags; flag->name; flag++) {
        const char **place = question_place(question, flag);
        if (place)
            command_add(command,
                        (struct flag){flag->name, flag->argument, flag->help, place,
                                      .is_argument = place == &question->top ? is_digits : NULL,
                                      .once = flag->once});
    }
}

struct request request_from(struct question *question) {
    struct request request;
    struct error err = {0};
    if (!question_request(question, &request, &err))
        cli_fail(NULL, &err);
    return request;
}
