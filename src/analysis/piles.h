/* Finds where things pile up. It is given objects with weights, merges their paths into a tree, and
 * goes down that for as long as the weight stays with one object. Where it spreads over many, it
 * has piled up. The dominator tree alone cannot tell this: it lifts whatever two structures, or a
 * structure and a local, hold together. */
#pragma once

#include "analysis/paths.h"

struct sample {
    uint32_t node;
    uint64_t weight;
    uint64_t copies; /* how many like objects it stands for, itself too */
    uint32_t pile;   /* that it is in, from 1; or 0 */

    /* For samples.c. */
    uint32_t row, member;
    bool is_guess; /* it was picked from objects that may have different holders */

    uint32_t stop; /* for piles.c */
};

typedef VEC(struct sample) sample_vec;

struct pile {
    uint32_t node;    /* the structure, or one of several that are alike */
    uint32_t inner;   /* something in it, or NO_NODE */
    uint64_t objects; /* how many such structures */
    uint64_t weight;
    bool is_diffuse;            /* the weight is in many of its fields, and nothing piles up */
    const struct link *through; /* the application's last field above most of the weight, or NULL */
    uint32_t kept;              /* something that this field holds */
};

typedef VEC(struct pile) pile_vec;

/* A pile has at least the weight `least`, or `least_diffuse`. No sample is in two. */
void find_piles(struct analysis *analysis, sample_vec *samples, uint64_t least,
                uint64_t least_diffuse, pile_vec *piles);
