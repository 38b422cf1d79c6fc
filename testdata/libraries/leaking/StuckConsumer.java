// The one thread that drains a queue reads from a silent server, with no timeout.
//
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   backlog
// Holder: com.acme.StuckConsumer.outbox
// Bytes:  22 MiB or more
// Says:   30,?000
// Says:   \$Email\b
// Says:   mail-sender
// Says:   StuckConsumer\.deliver
package com.acme;

import harness.Harness;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

public class StuckConsumer {
    record Email(long id, String body) {}

    private final BlockingQueue<Email> outbox = new LinkedBlockingQueue<>();

    void deliver(Email email, int port) throws IOException {
        try (Socket smtp = new Socket(InetAddress.getLoopbackAddress(), port)) {
            smtp.getInputStream().read(); // the greeting
            smtp.getOutputStream().write(email.body().getBytes());
        }
    }

    void drain(int port) {
        try {
            while (true) deliver(outbox.take(), port);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws IOException {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        StuckConsumer mailer = new StuckConsumer();
        new Thread(() -> mailer.drain(server.getLocalPort()), "mail-sender").start();
        for (long id = 0; id <= 30_000; id++) {
            mailer.outbox.add(new Email(id, Harness.text(id, 800)));
        }
        Harness.dump(server.accept());
    }
}
