import java.io.InputStream;
import java.net.*;
import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * Prints a port on the loopback interface, and takes one connection.
 * Usage: Peer save FILE, or Peer stall, which reads nothing and hangs up when stdin is closed.
 */
public class Peer {
    public static void main(String[] args) throws Exception {
        ServerSocket server = new ServerSocket();
        server.setReceiveBufferSize(65536);
        server.bind(new InetSocketAddress("127.0.0.1", 0));
        System.out.println(server.getLocalPort());
        try (Socket socket = server.accept(); InputStream input = socket.getInputStream()) {
            if (args[0].equals("save")) Files.copy(input, Paths.get(args[1]));
            else System.in.read();
        }
    }
}
