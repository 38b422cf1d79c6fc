// A Caffeine cache has neither a maximum size nor an expiry.
//
// Needs:  com.github.ben-manes.caffeine:caffeine:3.1.8
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.CaffeineUnbounded.PRODUCTS
// Bytes:  22 MiB or more
// Says:   40,?000
// Says:   \$Product\b
// Says:   maximumSize
package com.acme;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import harness.Harness;

public class CaffeineUnbounded {
    record Product(long id, String description) {}

    static final LoadingCache<Long, Product> PRODUCTS =
            Caffeine.newBuilder().recordStats().build(id -> new Product(id, Harness.text(id, 600)));

    public static void main(String[] args) {
        for (long id = 0; id < 40_000; id++) PRODUCTS.get(id);
        Harness.dump();
    }
}
