// A field holds a list that only grows. When memory runs out, the worker's locals refer to it too.
//
// Flags:  -Xmx48m
// Dump:   on OutOfMemoryError
// Kind:   heap
// Holder: com.acme.FieldAndLocal.history
// Bytes:  30 MiB or more
// Says:   \$Trade\b
// Says:   trade-feed
package com.acme;

import harness.Harness;
import java.util.LinkedList;
import java.util.List;

public class FieldAndLocal {
    record Trade(long id, String confirmation) {}

    static final FieldAndLocal BOOK = new FieldAndLocal();

    private final List<Trade> history = new LinkedList<>();

    static void follow(List<Trade> trades) {
        for (long id = 0; ; id++) trades.add(new Trade(id, Harness.text(id, 800)));
    }

    public static void main(String[] args) {
        new Thread(() -> follow(BOOK.history), "trade-feed").start();
    }
}
