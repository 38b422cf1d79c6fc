// A pool of 400 threads has done its work, and its queue is empty.
//
// Flags:  -Xmx256m -Xss256k
// Dump:   on request
// Kind:   none
package com.acme;

import harness.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class IdleThreadPool {
    static final ExecutorService REQUESTS = Executors.newFixedThreadPool(400);

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 2000; i++) REQUESTS.submit(() -> Harness.text(0, 1000).length()).get();
        Harness.dump();
    }
}
