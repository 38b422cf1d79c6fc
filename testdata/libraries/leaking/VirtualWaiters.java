// Ten failed requests each kept a permit, so every later one waits in its own virtual thread.
//
// JDK:    25
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   threads
// Holder: com.acme.VirtualWaiters.DB_PERMITS
// Says:   9,?990
// Says:   VirtualWaiters\.handle
// Says:   (?i)virtual
package com.acme;

import harness.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

public class VirtualWaiters {
    record Request(int id, byte[] body) {}

    static final Semaphore DB_PERMITS = new Semaphore(10);

    static void handle(Request request) {
        DB_PERMITS.acquireUninterruptibly();
        if (request.body()[0] != '{') throw new IllegalArgumentException("not JSON");
        DB_PERMITS.release();
    }

    public static void main(String[] args) {
        ExecutorService server = Executors.newVirtualThreadPerTaskExecutor();
        for (int i = 0; i < 10_000; i++) {
            int id = i;
            server.submit(() -> handle(new Request(id, Harness.bytes(id, 2048))));
        }
        Harness.await(() -> DB_PERMITS.getQueueLength() == 9_990);
        Harness.dump(server);
    }
}
