/**
 * Allocates arrays of 128 bytes and does nothing else. Usage: Tiny ARRAYS [THREADS], where each
 * of the threads, or else the main one, allocates that many.
 */
public class Tiny extends Thread {
    static int count;
    static Object sink;

    static void allocate() {
        for (int i = 0; i < count; i++) sink = new long[14];
    }

    @Override
    public void run() {
        allocate();
    }

    public static void main(String[] args) throws InterruptedException {
        count = Integer.parseInt(args[0]);
        if (args.length == 1) allocate();
        for (int i = args.length == 1 ? 0 : Integer.parseInt(args[1]); i > 0; i--) {
            Thread thread = new Tiny();
            thread.start();
            thread.join();
        }
    }
}
