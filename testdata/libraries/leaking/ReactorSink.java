// A sink buffers without limit for a subscriber that has stopped asking for more.
//
// Needs:  io.projectreactor:reactor-core:3.6.11
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   backlog or heap
// Holder: com.acme.ReactorSink.PRICES
// Bytes:  22 MiB or more
// Says:   40,?000
// Says:   \$Price\b
package com.acme;

import harness.Harness;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Sinks;

public class ReactorSink {
    record Price(long tick, String book) {}

    static final class Dashboard extends BaseSubscriber<Price> {
        @Override
        protected void hookOnSubscribe(Subscription subscription) {
            request(10);
        }
    }

    static final Sinks.Many<Price> PRICES = Sinks.many().unicast().onBackpressureBuffer();

    public static void main(String[] args) {
        PRICES.asFlux().subscribe(new Dashboard());
        for (long tick = 0; tick < 40_010; tick++) {
            PRICES.tryEmitNext(new Price(tick, Harness.text(tick, 600))).orThrow();
        }
        Harness.dump();
    }
}
