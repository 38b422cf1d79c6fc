// A cache is full, at its bound of 10,000 entries: about 6 MiB.
//
// Needs:  com.github.ben-manes.caffeine:caffeine:3.1.8
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   none
package com.acme;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import harness.Harness;

public class BoundedCaffeine {
    record Product(long id, String description) {}

    static final LoadingCache<Long, Product> PRODUCTS = Caffeine.newBuilder()
            .maximumSize(10_000)
            .build(id -> new Product(id, Harness.text(id, 500)));

    public static void main(String[] args) {
        for (long id = 0; id < 50_000; id++) PRODUCTS.get(id);
        PRODUCTS.cleanUp();
        Harness.dump();
    }
}
