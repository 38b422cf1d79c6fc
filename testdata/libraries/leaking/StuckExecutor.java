// Both workers of an executor wait for a token that never comes, and its queue backs up.
//
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   backlog
// Holder: com.acme.StuckExecutor.WEBHOOKS
// Bytes:  22 MiB or more
// Says:   30,?000
// Says:   \$Delivery\b
// Says:   pool-1-thread
// Says:   \$Delivery\.run
package com.acme;

import harness.Harness;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class StuckExecutor {
    static final ExecutorService WEBHOOKS = Executors.newFixedThreadPool(2);
    static final CompletableFuture<String> TOKEN = new CompletableFuture<>();

    record Delivery(String payload) implements Runnable {
        @Override
        public void run() {
            System.out.println(TOKEN.join() + payload);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 30_002; i++) WEBHOOKS.submit(new Delivery(Harness.text(i, 800)));
        Harness.await(() -> TOKEN.getNumberOfDependents() == 2);
        Harness.dump();
    }
}
