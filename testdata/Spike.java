import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.zip.Deflater;

/**
 * A steady load with four events in it. For each it prints a name, and when it began and ended in
 * milliseconds since 1970. Usage: Spike MILLISECONDS
 */
public class Spike {
    static final Object LOCK = new Object();
    static final List<long[]> INDEX = new ArrayList<>();
    static volatile long sink;

    interface Event {
        void run() throws Exception;
    }

    static void serve(long ms) throws InterruptedException {
        for (long end = System.currentTimeMillis() + ms; System.currentTimeMillis() < end; ) {
            Burn.spin(3);
            Thread.sleep(20);
        }
    }

    static void rehash() {
        long x = sink;
        for (int i = 0; i < 1000000; i++) x = (x ^ x >>> 31) * 0xBF58476D1CE4E5B9L + i;
        sink = x;
    }

    /** 250 ms of CPU time, and 16 MB that stay. */
    static void rebuildIndex() {
        long end = Burn.deadline(250);
        for (int i = 0; i < 2000; i++) INDEX.add(new long[1000]);
        while (Burn.isBefore(end)) rehash();
    }

    static void compress() {
        byte[] in = new byte[1 << 16], out = new byte[1 << 17];
        for (int i = 0; i < in.length; i++) in[i] = (byte) (i * i >> 11 & 7);
        for (long end = Burn.deadline(100); Burn.isBefore(end); ) {
            Deflater deflater = new Deflater();
            deflater.setInput(in);
            deflater.finish();
            while (!deflater.finished()) deflater.deflate(out);
            deflater.end();
        }
    }

    static void awaitLock() throws InterruptedException {
        CountDownLatch held = new CountDownLatch(1);
        Thread main = Thread.currentThread();
        Thread owner = new Thread(() -> {
            synchronized (LOCK) {
                held.countDown();
                try {
                    while (main.getState() != Thread.State.BLOCKED) Thread.sleep(1);
                    Thread.sleep(300);
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
        });
        owner.start();
        held.await();
        synchronized (LOCK) {
            sink++;
        }
    }

    static void tell(String name, Event event) throws Exception {
        long began = System.currentTimeMillis();
        event.run();
        System.out.println(name + " " + began + " " + System.currentTimeMillis());
    }

    public static void main(String[] args) throws Exception {
        long part = Long.parseLong(args[0]) / 5;
        serve(part);
        tell("compress", Spike::compress);
        serve(part);
        tell("spike", Spike::rebuildIndex);
        serve(part);
        tell("collect", System::gc);
        serve(part);
        tell("wait", Spike::awaitLock);
        serve(part);
    }
}
