// A pool has reserved 32 MiB off the heap, a chunk for each of eight threads. Every buffer was
// released.
//
// Needs:  io.netty:netty-buffer:4.1.114.Final
// Flags:  -Xmx256m -Dio.netty.allocator.numDirectArenas=8
// Dump:   on request
// Kind:   none
package com.acme;

import harness.Harness;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class IdleNettyDirect {
    static final ExecutorService WORKERS = Executors.newFixedThreadPool(8);

    static void decode() {
        PooledByteBufAllocator.DEFAULT.directBuffer(16_384).writeInt(1).release();
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1000; i++) WORKERS.submit(IdleNettyDirect::decode).get();
        Harness.dump();
    }
}
