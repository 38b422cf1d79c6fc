// A Disruptor with a preallocated ring, whose consumer keeps up.
//
// Needs:  com.lmax:disruptor:4.0.0
// Flags:  -Xmx512m
// Dump:   on request
// Kind:   none
package com.acme;

import com.lmax.disruptor.dsl.*;
import com.lmax.disruptor.util.*;
import harness.Harness;
import java.util.*;
import java.util.concurrent.*;

public class SteadyDisruptor {
    static class Tick {
        long id;
        final byte[] data = new byte[320];
    }

    static final Disruptor<Tick> BUS = new Disruptor<>(Tick::new, 65536, DaemonThreadFactory.INSTANCE);
    static volatile long done;

    public static void main(String[] a) {
        BUS.handleEventsWith((e, s, end) -> { done = s; });
        BUS.start();
        for (int i = 0; i < 300000; i++) BUS.publishEvent((e, s) -> e.id = s);
        Harness.await(() -> done == 299999);
        Harness.dump();
    }
}
