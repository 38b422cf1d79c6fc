// onBackpressureBuffer() stands before a call that never completes, and keeps all that follows.
//
// Needs:  io.projectreactor:reactor-core:3.6.11
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   backlog or heap
// Holder: com.acme.ReactorBuffer.pipeline
// Bytes:  22 MiB or more
// Says:   39,?999
// Says:   \$Reading\b
// Says:   (?i)backpressure
package com.acme;

import harness.Harness;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

public class ReactorBuffer {
    record Reading(int sensor, byte[] samples) {}

    static Disposable pipeline;

    static Mono<Void> store(Reading reading) {
        return Mono.never();
    }

    public static void main(String[] args) {
        pipeline = Flux.range(0, 40_000)
                .map(sensor -> new Reading(sensor, Harness.bytes(sensor, 600)))
                .onBackpressureBuffer()
                .flatMap(ReactorBuffer::store, 1)
                .subscribe();
        Harness.dump();
    }
}
