import java.util.concurrent.atomic.AtomicLong;

/**
 * Threads that sleep, in waves. Prints the milliseconds that they slept in all.
 * Usage: Naps NAME WAVES THREADS MILLISECONDS
 */
public class Naps {
    static final AtomicLong slept = new AtomicLong();

    static void nap(long ms) throws InterruptedException {
        long start = System.nanoTime();
        Thread.sleep(ms);
        slept.addAndGet(System.nanoTime() - start);
    }

    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[Integer.parseInt(args[2])];
        long ms = Long.parseLong(args[3]);
        for (int wave = Integer.parseInt(args[1]); wave > 0; wave--) {
            for (int i = 0; i < threads.length; i++) threads[i] = Threads.start(args[0], () -> nap(ms));
            for (Thread thread : threads) thread.join();
        }
        System.out.println(slept.getAndSet(0) / 1000000);
    }
}
