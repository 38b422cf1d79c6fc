// A Guava cache has no bound. Its entries are spread over 16 segments.
//
// Needs:  com.google.guava:guava:33.3.1-jre
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.GuavaUnbounded.ROUTES
// Bytes:  22 MiB or more
// Says:   40,?000
// Says:   \$Route\b
// Says:   maximumSize
package com.acme;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import harness.Harness;

public class GuavaUnbounded {
    record Route(String from, byte[] polyline) {}

    static final LoadingCache<String, Route> ROUTES = CacheBuilder.newBuilder()
            .concurrencyLevel(16)
            .build(CacheLoader.from(address -> new Route(address, Harness.bytes(0, 600))));

    public static void main(String[] args) {
        for (int i = 0; i < 40_000; i++) ROUTES.getUnchecked(Harness.text(i, 40));
        Harness.dump();
    }
}
