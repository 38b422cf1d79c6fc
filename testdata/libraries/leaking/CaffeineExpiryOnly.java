// A Caffeine cache expires entries after a day, but has no maximum size. Its entries are linked to
// each other as well as to the map.
//
// Needs:  com.github.ben-manes.caffeine:caffeine:3.1.8
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.CaffeineExpiryOnly.grants
// Bytes:  22 MiB or more
// Says:   40,?000
// Says:   \$Grant\b
package com.acme;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import harness.Harness;
import java.time.Duration;

public class CaffeineExpiryOnly {
    record Grant(long user, String claims) {}

    private final Cache<String, Grant> grants =
            Caffeine.newBuilder().expireAfterWrite(Duration.ofDays(1)).build();

    void signIn(long user) {
        grants.put(Harness.text(user, 40), new Grant(user, Harness.text(user, 600)));
    }

    public static void main(String[] args) {
        CaffeineExpiryOnly tokens = new CaffeineExpiryOnly();
        for (long user = 0; user < 40_000; user++) tokens.signIn(user);
        Harness.dump(tokens);
    }
}
