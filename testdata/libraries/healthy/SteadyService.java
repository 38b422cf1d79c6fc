// A service logs, times and serialises its requests, with one logger, 20 meters and one mapper.
//
// Needs:  ch.qos.logback:logback-classic:1.5.11 io.micrometer:micrometer-core:1.13.6
// Needs:  com.fasterxml.jackson.core:jackson-databind:2.17.2
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   none
package com.acme;

import com.fasterxml.jackson.databind.ObjectMapper;
import harness.Harness;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

public class SteadyService {
    public record Order(long id, String customer) {}

    static final Logger LOG = LoggerFactory.getLogger(SteadyService.class);
    static final MeterRegistry METRICS = new SimpleMeterRegistry();
    static final ObjectMapper JSON = new ObjectMapper();

    static void handle(long id) throws IOException {
        Timer.Sample sample = Timer.start(METRICS);
        LOG.trace("sent {}", JSON.writeValueAsString(new Order(id, Harness.text(id, 40))));
        sample.stop(METRICS.timer("requests", "route", "route-" + id % 20));
    }

    public static void main(String[] args) throws IOException {
        for (long id = 0; id < 10_000; id++) handle(id);
        Harness.dump();
    }
}
