/* The flags that choose reports and rows, and the request that they make. */
#pragma once

#include "cli/flags.h"
#include "report/question.h"

/* Those that the question's kind takes. Their values go into it. */
void add_question_flags(struct command *command, struct question *question);
/* Exits on wrong usage, so that no import is wasted on it. It borrows from `question`. */
struct request request_from(struct question *question);
