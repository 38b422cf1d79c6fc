import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.net.*;

/** Sends itself 8 MB over the loopback interface and collects. Prints the JVM's count of GCs. */
public class Load {
    public static void main(String[] args) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, loopback);
                Socket out = new Socket(loopback, server.getLocalPort());
                Socket in = server.accept()) {
            byte[] bytes = new byte[8000];
            for (int i = 0; i < 1000; i++) {
                out.getOutputStream().write(bytes);
                new java.io.DataInputStream(in.getInputStream()).readFully(bytes);
            }
        }
        for (int i = 0; i < 5; i++) System.gc();
        long count = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            count += collector.getCollectionCount();
        }
        System.out.println(count);
    }
}
