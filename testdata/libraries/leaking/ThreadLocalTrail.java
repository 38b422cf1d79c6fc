// Each request adds to a thread-local list, which nothing clears, in a pool of 16 threads.
//
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.ThreadLocalTrail.SPANS
// Bytes:  24 MiB or more
// Says:   \$Span\b
// Says:   \b16\b
// Says:   remove
package com.acme;

import harness.Harness;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class ThreadLocalTrail {
    record Span(long request, String attributes) {}

    static final ThreadLocal<List<Span>> SPANS = ThreadLocal.withInitial(ArrayList::new);
    static final ExecutorService REQUESTS = Executors.newFixedThreadPool(16);

    static void handle(long request) {
        SPANS.get().add(new Span(request, Harness.text(request, 800)));
    }

    public static void main(String[] args) throws Exception {
        for (long i = 0; i < 32_000; i++) {
            long request = i;
            REQUESTS.submit(() -> handle(request)).get();
        }
        Harness.dump();
    }
}
