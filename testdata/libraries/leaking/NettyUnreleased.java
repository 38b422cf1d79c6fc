// A decoder returns early on a bad frame, without releasing its pooled direct buffer. The 3,000
// buffers are collected, but the pool never gets their memory back.
//
// Needs:  io.netty:netty-buffer:4.1.114.Final
// Flags:  -Xmx128m -XX:MaxDirectMemorySize=256m
// Dump:   on request
// Kind:   off-heap
// Holder: io.netty.buffer.PooledByteBufAllocator
// Bytes:  46 MiB or more
// Says:   (?i)release
// Says:   (?i)in use
package com.acme;

import harness.Harness;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;

public class NettyUnreleased {
    static boolean decode(int sequence) {
        ByteBuf frame = PooledByteBufAllocator.DEFAULT.directBuffer(16_384);
        frame.writeInt(sequence);
        if (frame.readInt() % 10 == 0) return false;
        frame.release();
        return true;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 30_000; i++) decode(i);
        Harness.dump();
    }
}
