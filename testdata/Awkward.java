import java.net.*;
import java.util.concurrent.*;

/** What probes must not disturb. Usage: Awkward CASE... Each case prints a line. */
public class Awkward {
    static volatile Object sink;

    static void planted() { sink = new int[1]; }

    static int dive(int depth) {
        sink = new long[1];
        return dive(depth + 1) + 1;
    }

    static void overflow() throws Exception {
        Thread diver = new Thread(null, () -> {
            for (int i = 0; i < 5; i++) {
                try {
                    dive(0);
                } catch (StackOverflowError expected) {
                    planted();
                }
            }
        }, "diver", 256 << 10);
        diver.start();
        diver.join();
    }

    public static class Guest implements Runnable {
        @Override public void run() { sink(new Guest[1]); }
        static void sink(Object made) {}
    }

    static ClassLoader loader(ClassLoader parent) {
        URL home = Awkward.class.getProtectionDomain().getCodeSource().getLocation();
        return new URLClassLoader(new URL[] {home}, parent);
    }

    static void runGuest(ClassLoader loader) throws Exception {
        ((Runnable) loader.loadClass("Awkward$Guest").getConstructor().newInstance()).run();
    }

    static void isolated() throws Exception {
        for (int i = 0; i < 3; i++) runGuest(loader(null));
    }

    /** Asked about each class that code of another origin uses. */
    @SuppressWarnings("removal")
    public static class Guard extends SecurityManager {
        @Override public void checkPermission(java.security.Permission permission) {}
        @Override public void checkPackageAccess(String name) { sink = new int[1]; }
    }

    public static class Fragile {
        static { if (Fragile.class.getClassLoader().getParent() == null) Integer.parseInt(""); }
        public static void touch() {}
    }

    static ClassLoader[] twins;

    /** Three classes of one name. The JVM refuses to change the first and the last, which failed. */
    static void twins() throws Exception {
        ClassLoader jdk = ClassLoader.getSystemClassLoader().getParent();
        if (twins == null) twins = new ClassLoader[] {loader(null), loader(jdk), loader(null)};
        for (ClassLoader twin : twins) {
            try {
                twin.loadClass("Awkward$Fragile").getMethod("touch").invoke(null);
            } catch (LinkageError expected) {
                continue;
            }
        }
    }

    static class Sheep implements Cloneable {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static class Dolly extends Sheep {
        @Override protected Object clone() throws CloneNotSupportedException {
            Object copy = super.clone();
            Thread.yield();
            return copy;
        }
    }

    static void clones() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        Sheep sheep = new Dolly();
        for (int i = 0; i < 4000; i++) pool.submit(sheep::copy);
        finish(pool);
    }

    static void finish(ExecutorService pool) throws Exception {
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
    }

    static void virtual() throws Exception {
        ExecutorService pool = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Semaphore room = new Semaphore(200);
        for (int i = Integer.getInteger("threads", 1000); i > 0; i--) {
            room.acquire();
            pool.execute(() -> {
                Thread.yield();
                java.util.concurrent.locks.LockSupport.parkNanos(100000);
                planted();
                room.release();
            });
        }
        finish(pool);
    }

    /** Virtual threads mount all the time, some pinned, while the agent has new threads to look at. */
    static void mounts() throws Exception {
        ExecutorService pool = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int i = 0; i < 2000; i++) {
            if (i % 20 == 0) {
                Thread idle = new Thread(java.util.concurrent.locks.LockSupport::park);
                idle.setDaemon(true);
                idle.start();
                Thread.sleep(5);
            }
            boolean pins = i % 500 == 0;
            pool.execute(() -> {
                for (int turn = 0; turn < 10; turn++) Thread.yield();
                if (pins) synchronized (pool) { java.util.concurrent.locks.LockSupport.parkNanos(1000); }
                planted();
            });
        }
        finish(pool);
    }

    public static void main(String[] args) throws Exception {
        for (String name : args) {
            Awkward.class.getDeclaredMethod(name).invoke(null);
            System.out.println(name);
        }
    }
}
