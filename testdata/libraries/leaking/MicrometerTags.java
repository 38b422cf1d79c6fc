// A timer is tagged with the customer's id, so each customer makes a new meter.
//
// Needs:  io.micrometer:micrometer-core:1.13.6
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.MicrometerTags.METRICS
// Says:   30,?000
// Says:   checkout\.latency
// Says:   customerId
package com.acme;

import harness.Harness;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;

public class MicrometerTags {
    static final MeterRegistry METRICS = new SimpleMeterRegistry();

    static void checkout(String customer, String region) {
        METRICS.timer("checkout.latency", "area", region, "customerId", customer, "status", "200")
                .record(Duration.ofMillis(12));
    }

    public static void main(String[] args) {
        METRICS.counter("service.starts", "version", "1.0").increment();
        for (int i = 0; i < 30_000; i++) checkout(Harness.text(i, 36), i % 2 == 0 ? "eu" : "us");
        Harness.dump();
    }
}
