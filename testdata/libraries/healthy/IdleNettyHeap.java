// A pool has reserved 64 MiB of heap, a chunk for each of four threads, and none of it is in use.
//
// Needs:  io.netty:netty-buffer:4.1.51.Final
// Flags:  -Xmx256m -Dio.netty.allocator.numHeapArenas=4
// Flags:  -Dio.netty.allocator.useCacheForAllThreads=false
// Dump:   on request
// Kind:   none
package com.acme;

import harness.Harness;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class IdleNettyHeap {
    static final PooledByteBufAllocator BUFFERS = new PooledByteBufAllocator(false);
    static final ExecutorService WORKERS = Executors.newFixedThreadPool(4);

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 4; i++) WORKERS.submit(() -> BUFFERS.heapBuffer(100).release()).get();
        Harness.dump();
    }
}
