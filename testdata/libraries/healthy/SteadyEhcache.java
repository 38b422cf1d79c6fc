// An Ehcache bounded at 20,000 entries, full and evicting.
//
// Needs:  org.ehcache:ehcache:3.9.11
// Flags:  -Xmx512m
// Dump:   on request
// Kind:   none
package com.acme;

import harness.Harness;
import java.util.*;
import java.util.concurrent.*;
import org.ehcache.*;
import org.ehcache.config.builders.*;

public class SteadyEhcache {
    record Product(long id, String text) {}

    static Cache<Long, Product> products;

    public static void main(String[] a) {
        CacheManager m = CacheManagerBuilder.newCacheManagerBuilder()
                                 .withCache("p",
                                         CacheConfigurationBuilder.newCacheConfigurationBuilder(
                                                 Long.class, Product.class, ResourcePoolsBuilder.heap(20000)))
                                 .build(true);
        products = m.getCache("p", Long.class, Product.class);
        for (long i = 0; i < 100000; i++) products.put(i, new Product(i, Harness.text(i, 900)));
        Harness.dump(m);
    }
}
