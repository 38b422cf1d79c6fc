// A feed writes without asking isWritable(), to a peer that reads nothing. What the kernel does
// not take stays in the channel's outbound buffer, mostly off the heap.
//
// Needs:  io.netty:netty-transport:4.1.114.Final
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   backlog or off-heap
// Holder: com.acme.NettySlowPeer.subscriber
// Says:   ChannelOutboundBuffer
// Says:   (?i)writab
package com.acme;

import harness.Harness;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetAddress;
import java.net.ServerSocket;

public class NettySlowPeer {
    static Channel subscriber;

    static void publish(long tick) {
        subscriber.writeAndFlush(subscriber.alloc().buffer().writeBytes(Harness.bytes(tick, 1024)));
    }

    public static void main(String[] args) throws Exception {
        ServerSocket peer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        subscriber = new Bootstrap()
                .group(new NioEventLoopGroup(1))
                .channel(NioSocketChannel.class)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(peer.getLocalSocketAddress())
                .sync()
                .channel();
        for (long tick = 0; tick < 50_000; tick++) publish(tick);
        subscriber.eventLoop().submit(() -> {}).sync();
        Harness.dump(peer);
    }
}
