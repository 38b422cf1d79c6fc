import java.util.concurrent.locks.LockSupport;

/**
 * Allocates arrays of 128 bytes and does nothing else. Usage: Tiny ARRAYS [THREADS], where each
 * of the threads, or else the main one, allocates that many.
 */
public class Tiny extends Thread {
    static int count;
    static Object sink;
    static volatile boolean allStarted;

    static void allocate() {
        for (int i = 0; i < count; i++) sink = new long[14];
    }

    /** All are alive at once, since a JVM seeds its sampler with each new thread's address. */
    @Override
    public void run() {
        while (!allStarted) LockSupport.park();
        allocate();
    }

    public static void main(String[] args) throws InterruptedException {
        count = Integer.parseInt(args[0]);
        if (args.length == 1) allocate();
        Thread[] threads = new Thread[args.length == 1 ? 0 : Integer.parseInt(args[1])];
        for (int i = 0; i < threads.length; i++) (threads[i] = new Tiny()).start();
        allStarted = true;
        for (Thread thread : threads) {
            LockSupport.unpark(thread);
            thread.join();
        }
    }
}
