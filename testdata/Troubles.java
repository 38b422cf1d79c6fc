import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Gets into one kind of trouble, and dumps the heap. Usage: Troubles MODE DUMP */
public class Troubles {
    static final Lock LEFT = new ReentrantLock(), RIGHT = new ReentrantLock();
    static final Semaphore PERMITS = new Semaphore(0);
    static final BlockingQueue<Mail> OUTBOX = new LinkedBlockingQueue<>();
    static final List<Object> KEPT = new ArrayList<>();
    static final List<Mail> HISTORY = new LinkedList<>();
    static final CyclicBarrier BOTH = new CyclicBarrier(2);
    static Recent recent;

    static class Mail {
        final byte[] body = new byte[2000];
        final String address = "secret@example.com";
    }

    static class Recent extends LinkedHashMap<Integer, Mail> {
        final int maxEntries;

        Recent(int maxEntries) {
            this.maxEntries = maxEntries;
        }

        @Override
        protected boolean removeEldestEntry(Map.Entry<Integer, Mail> eldest) {
            return size() > maxEntries;
        }
    }

    /** Returns once the thread is in that state. */
    static void start(String name, Thread.State state, Callable<?> work) throws InterruptedException {
        Thread thread = new Thread(new FutureTask<>(work), name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state) Thread.sleep(1);
    }

    static Void lockBoth(Lock first, Lock second) throws Exception {
        first.lock();
        BOTH.await();
        second.lock(); // second
        return null;
    }

    static Void enterBoth(Object first, Object second) throws Exception {
        synchronized (first) {
            BOTH.await();
            synchronized (second) {
                return null;
            }
        }
    }

    static Void lock(Lock lock) {
        lock.lock();
        return null;
    }

    static Void acquire() throws InterruptedException {
        PERMITS.acquire(); // acquire
        return null;
    }

    static Void send(BlockingQueue<Mail> queue) throws InterruptedException {
        while (true) deliver(queue.take());
    }

    static void deliver(Mail mail) throws InterruptedException {
        Thread.sleep(Long.MAX_VALUE); // deliver
    }

    static void deadlock() throws InterruptedException {
        start("one", Thread.State.WAITING, () -> lockBoth(LEFT, RIGHT));
        start("two", Thread.State.WAITING, () -> lockBoth(RIGHT, LEFT));
        while (!((ReentrantLock) LEFT).hasQueuedThreads() || !((ReentrantLock) RIGHT).hasQueuedThreads())
            Thread.sleep(1);
        for (int i = 0; i < 3; i++) start("behind-" + i, Thread.State.WAITING, () -> lock(LEFT));
    }

    static void fillRecent(int bound) {
        recent = new Recent(bound);
        for (int i = 0; i < 9000; i++) recent.put(i, new Mail());
    }

    static void plant(String mode) throws Exception {
        switch (mode) {
        case "deadlock":
            deadlock();
            break;
        case "monitors":
            start("one", Thread.State.WAITING, () -> enterBoth(LEFT, RIGHT));
            start("two", Thread.State.BLOCKED, () -> enterBoth(RIGHT, LEFT));
            break;
        case "orphan":
            start("careless", Thread.State.TERMINATED, () -> lock(LEFT));
            start("patient", Thread.State.WAITING, () -> lock(LEFT));
            break;
        case "upgrade":
            ReadWriteLock both = new ReentrantReadWriteLock();
            start("reader", Thread.State.WAITING, () -> {
                lock(both.readLock());
                return lock(both.writeLock());
            });
            break;
        case "history":
            for (int i = 0; i < 1500; i++) HISTORY.add(new Mail());
            start("bystander", Thread.State.WAITING, Troubles::acquire);
            break;
        case "subscribers":
            for (int i = 0; i < 8; i++) {
                Queue<Mail> queue = new LinkedBlockingQueue<>();
                while (queue.size() < 1200) queue.add(new Mail());
                KEPT.add(queue);
            }
            break;
        case "indexed":
            for (int i = 0; i < 6000; i++) HISTORY.add(new Mail());
            KEPT.addAll(HISTORY);
            break;
        case "crowd":
            for (int i = 0; i < 120; i++) start("request-" + i, Thread.State.WAITING, Troubles::acquire);
            break;
        case "backlog":
            OUTBOX.add(new Mail());
            start("sender", Thread.State.TIMED_WAITING, () -> send(OUTBOX));
            for (int i = 0; i < 5000; i++) OUTBOX.add(new Mail());
            break;
        case "direct":
            try {
                while (true) KEPT.add(ByteBuffer.allocateDirect(1 << 16));
            } catch (OutOfMemoryError error) {
                KEPT.add(error);
            }
            break;
        default:
            fillRecent(mode.equals("bounded") ? 8000 : 1000000);
        }
    }

    public static void main(String[] args) throws Exception {
        plant(args[0]);
        Thread.sleep(100); // a thread joins a lock's queue just before it parks
        Culprits.dump(args[1]);
    }
}
