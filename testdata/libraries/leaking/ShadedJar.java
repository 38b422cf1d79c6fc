// An application shares one jar with its library, and keeps every message to spot duplicates.
//
// Needs:  org.apache.commons:commons-collections4:4.4
// Flags:  -Xmx256m
// Layout: shaded
// Dump:   on request
// Kind:   heap
// Holder: com.acme.ShadedJar.seen
// Bytes:  22 MiB or more
// Says:   30,?000
// Says:   \$Message\b
package com.acme;

import harness.Harness;
import java.util.Map;
import org.apache.commons.collections4.map.ListOrderedMap;

public class ShadedJar {
    record Message(long id, String body) {}

    static final ShadedJar INBOX = new ShadedJar();

    private final Map<Long, Message> seen = new ListOrderedMap<>();

    boolean isNew(Message message) {
        return seen.put(message.id(), message) == null;
    }

    public static void main(String[] args) {
        for (long id = 0; id < 30_000; id++) INBOX.isNew(new Message(id, Harness.text(id, 800)));
        Harness.dump();
    }
}
