package harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** What the programs share: test data, requests to themselves, and a way to ask for a dump. */
public final class Harness {
    /** Stands for a customer's data. No report may show it unasked. */
    public static final String SECRET = "hunter2-4f9c";

    private Harness() {}

    /** A new string of that length, which starts with the secret and differs for each id. */
    public static String text(long id, int length) {
        String start = SECRET + "-" + id;
        return start + ".".repeat(length - start.length());
    }

    public static byte[] bytes(long id, int length) {
        return text(id, length).getBytes(StandardCharsets.US_ASCII);
    }

    public static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) LockSupport.parkNanos(10_000_000);
    }

    /** Sends requests without cookies to the program's own server. */
    public static void visit(int port, int times) throws IOException {
        for (int i = 0; i < times; i++) {
            try (Socket socket = new Socket("127.0.0.1", port)) {
                socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes());
                String response = new String(socket.getInputStream().readAllBytes());
                if (!response.startsWith("HTTP/1.1 200")) throw new IOException(response);
            }
        }
    }

    /** Asks the runner for a dump, and keeps `inUse` alive until the runner ends the JVM. */
    public static void dump(Object... inUse) {
        System.out.println("READY FOR A DUMP");
        try {
            System.in.read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Reference.reachabilityFence(inUse);
        Runtime.getRuntime().halt(0);
    }
}
