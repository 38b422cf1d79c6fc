// Each client starts a heartbeat thread, and no client is ever closed.
//
// Flags:  -Xmx256m -Xss256k
// Dump:   on request
// Kind:   threads
// Holder: com.acme.HeartbeatThreads$Client
// Says:   2,?000
// Says:   heartbeat-
// Says:   \$Client\.beat
package com.acme;

import harness.Harness;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

public class HeartbeatThreads {
    static final class Client {
        private final CountDownLatch closed = new CountDownLatch(1);
        private final byte[] credentials;

        Client(int id) {
            credentials = Harness.bytes(id, 200);
            new Thread(this::beat, "heartbeat-" + id).start();
        }

        void beat() {
            try {
                while (!closed.await(10, TimeUnit.MINUTES)) System.out.println(credentials.length);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    public static void main(String[] args) {
        for (int id = 0; id < 2000; id++) new Client(id);
        Harness.await(() -> Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("heartbeat-"))
                .allMatch(thread -> thread.getState() == Thread.State.TIMED_WAITING));
        Harness.dump();
    }
}
