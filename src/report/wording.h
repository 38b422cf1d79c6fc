/* How links, paths and contents are shown: first as JSON for programs, and from that in words.
 * Every result is the caller's. */
#pragma once

#include "analysis/paths.h"
#include "analysis/tally.h"
#include "report/listing.h"

/* {"kind", "field"}, with "declared_by", "frame" or "root" where it has one. NULL for NULL. */
json_t *link_as_json(const struct link *link);
/* "com.shop.Cart.items", "a local of com.shop.Cart.total(Cart.java:3)" and so on, from that. */
json_t *link_in_words(const json_t *link);
json_t *words_of_link(const struct link *link); /* both in one */
/* Gives a row `holder` and `held_by`, and `shown_holder`, which is `otherwise` if there is none. */
json_t *with_holder(json_t *row, const struct link *owner, const char *otherwise);
#define NO_HOLDER "(the JVM itself)"

/* A link for each step, with its object's "id" and "class", "folded" and "chain", and a thread's
 * name as "thread". */
json_t *steps_as_json(struct analysis *analysis, const struct path *path);
/* Appends a line for each of those steps to `lines`, and returns that. Indented lines are for
 * people, and name the threads. */
json_t *add_path_lines(json_t *lines, const json_t *steps, const char *indent);
/* Gives a row `steps` and `path`. */
json_t *with_path(json_t *row, struct analysis *analysis, const struct path *path);

/* {"class", "objects"} for each share that has objects, and "bytes" if `with_bytes`. */
json_t *contents_as_json(const struct share *shares, size_t count, bool with_bytes);
/* "3 byte[] (1.5 MiB), 1 com.shop.Cart (16 B)", from that; NULL if it is empty. */
json_t *contents_in_words(const json_t *contents);

/* A list of strings as one; NULL if it is empty. It takes the list. */
json_t *joined(json_t *texts, const char *separator);
/* The hprof-report command with those flags, on the request's file. */
json_t *next_command(const struct request *request, const char *flags);
/* Quoted for a shell, if it needs to be. */
json_t *shell_word(const char *text);
