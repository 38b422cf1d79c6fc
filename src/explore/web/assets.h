/* The files of the explorer's page, which are built in. */
#pragma once

struct asset {
    const char *path, *type;  /* the address after /TOKEN/, and the content type */
    const char *const *parts; /* the texts that it is joined from, then NULL */
};

extern const struct asset assets[]; /* the last has no path */
