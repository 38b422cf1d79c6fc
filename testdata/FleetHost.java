import java.io.IOException;

/**
 * A server whose heap changes with each line on stdin, and which then prints "grown".
 * Usage: FleetHost SESSIONS UPLOADS, the numbers of each that a line adds.
 */
public class FleetHost {
    /** Each of the three takes 24 bytes. */
    static final class Session {
        Session next;
        long id;
    }

    static final class Upload {
        Upload next;
        long id;
    }

    static final class Product {
        Product next;
        long id;
    }

    static Session sessions;
    static Upload uploads;
    static Product products;

    static void grow(int sessionCount, int uploadCount) {
        for (int i = 0; i < sessionCount; i++) {
            Session session = new Session();
            session.next = sessions;
            sessions = session;
        }
        for (int i = 0; i < uploadCount; i++) {
            Upload upload = new Upload();
            upload.next = uploads;
            uploads = upload;
        }
    }

    public static void main(String[] args) throws IOException {
        for (int i = 0; i < 200000; i++) {
            Product product = new Product();
            product.next = products;
            products = product;
        }
        Idle.sayReady();
        while (System.in.read() == '\n') {
            grow(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
            System.out.println("grown");
        }
    }
}
