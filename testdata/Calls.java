import java.lang.reflect.InvocationTargetException;
import java.util.*;
import java.util.concurrent.*;

/** Makes a known number of calls of every awkward kind. Usage: Calls ROUNDS [exit] */
public class Calls {
    static volatile long sink;

    static void leaf() { sink++; }
    static void twice() { leaf(); leaf(); }
    static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

    static void fall(int depth) {
        if (depth == 0) throw new IllegalStateException();
        fall(depth - 1);
    }

    static void afterCatch() { sink++; }

    static void catcher() {
        try {
            fall(3);
        } catch (IllegalStateException expected) {
            afterCatch();
        }
    }

    static class Base {
        Base(boolean fails) { if (fails) throw new IllegalStateException(); }
    }

    static class Middle extends Base {
        Middle(boolean fails) { super(fails); }
    }

    static class Top extends Middle {
        Top() { this(true); }
        Top(boolean fails) { super(fails); }
    }

    /** Its superclass has no probes, and throws. */
    static class Refused extends ArrayList<String> {
        Refused() { super(-1); }
    }

    /** Its superclass has no probes, and calls back. */
    static class CalledBack extends HashSet<String> {
        CalledBack() { super(Arrays.asList("a", "b")); }
        @Override public boolean add(String item) { return true; }
    }

    static void afterConstructor() { sink++; }

    static void construct() throws Exception {
        new Top(false);
        new CalledBack();
        for (Class<?> failing : new Class<?>[] {Top.class, Refused.class}) {
            try {
                failing.getDeclaredConstructor().newInstance();
            } catch (InvocationTargetException expected) {
                afterConstructor();
            }
        }
    }

    static synchronized void locked() { synchronized (Calls.class) { sink++; } }

    static void spin(long ms) {
        for (long end = System.nanoTime() + ms * 1000000; System.nanoTime() < end;) continue;
    }

    static void slowInner() { spin(100); }
    static void slowOuter(int depth) { if (depth > 0) slowOuter(depth - 1); else slowInner(); }

    static void inThread() { sink++; }
    static void inVirtual() { sink++; }

    static void parked() {
        inVirtual();
        java.util.concurrent.locks.LockSupport.parkNanos(100000);
        inVirtual();
    }

    static void runThreads(int rounds) throws Exception {
        for (int i = 0; i < 20; i++) {
            Thread thread = new Thread(() -> {
                for (int k = 0; k < rounds; k++) inThread();
            }, "worker-" + i % 2);
            thread.start();
            if (i % 4 == 3) thread.join();
            threads.add(thread);
        }
        for (Thread thread : threads) thread.join();
        ExecutorService pool;
        try {
            pool = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        } catch (ReflectiveOperationException beforeJdk21) {
            pool = Executors.newFixedThreadPool(8);
        }
        for (int i = 0; i < 500; i++) pool.execute(Calls::parked);
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
    }

    static final List<Thread> threads = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[0]);
        for (int i = 0; i < rounds; i++) {
            twice();
            locked();
            if (i % 100 == 0) {
                catcher();
                construct();
            }
        }
        sink += fib(20);
        slowOuter(3);
        runThreads(rounds);
        if (args.length > 1) System.exit(0);
    }
}
