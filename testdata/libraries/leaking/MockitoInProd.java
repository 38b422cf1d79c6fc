// A long-lived mock records every invocation.
//
// Needs:  org.mockito:mockito-core:5.11.0
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: MockitoInProd.mailer
// Says:   Invocation
package com.acme;

import harness.Harness;
import java.util.*;
import java.util.concurrent.*;
import org.mockito.Mockito;

public class MockitoInProd {
    public interface Mailer {
        void send(String to, String body);
    }
    private final Mailer mailer = Mockito.mock(Mailer.class);

    public static void main(String[] a) {
        MockitoInProd s = new MockitoInProd();
        for (int i = 0; i < 15000; i++) s.mailer.send("u" + i, Harness.text(i, 1200));
        Harness.dump(s);
    }
}
