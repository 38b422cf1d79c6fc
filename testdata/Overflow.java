import java.util.concurrent.CountDownLatch;

/** Fills the heap from THREADS threads at once, lets go of it all, and prints "survived". */
public class Overflow {
    static final class Link {
        final byte[] payload = new byte[2000];
        Link next;
    }

    static void fill(Link[] chains, int own) {
        try {
            while (true) {
                Link link = new Link();
                link.next = chains[own];
                chains[own] = link;
            }
        } catch (OutOfMemoryError expected) {
            return;
        }
    }

    public static void main(String[] args) throws Exception {
        Link[] chains = new Link[Integer.parseInt(args[0])];
        Thread[] threads = new Thread[chains.length];
        CountDownLatch ready = new CountDownLatch(threads.length);
        for (int i = 0; i < threads.length; i++) {
            int own = i;
            threads[i] = Threads.start("filler", () -> {
                ready.countDown();
                while (ready.getCount() > 0) Thread.yield();
                fill(chains, own);
            });
        }
        for (Thread thread : threads) thread.join();
        for (int i = 0; i < chains.length; i++) chains[i] = null;
        System.out.println("survived");
    }
}
