import java.util.Map;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.*;

/**
 * Makes threads wait for each kind of lock, beside an idle pool, and prints how long by its own
 * clock: the method, the lock's class and the nanoseconds. The argument names the threads, and
 * "virtual" makes them so. "tangle" leaves threads that wait for good.
 */
public class LockWaits {
    static final class Gate {}

    /** As Jetty's. */
    static final class ReservedThreadExecutor {
        static final class ReservedThread {
            static void waitForTask() throws InterruptedException {
                new Semaphore(0).acquire();
            }
        }
    }

    static final Gate gate = new Gate();
    static final ReentrantLock lock = new ReentrantLock();
    static final ReadWriteLock shared = new ReentrantReadWriteLock();
    static final StampedLock stamped = new StampedLock();
    static final Semaphore permit = new Semaphore(1);
    static final Map<String, LongAdder> waited = new ConcurrentSkipListMap<>();

    static void hold(String method, Object held, long since) throws Exception {
        long nanos = System.nanoTime() - since;
        waited.computeIfAbsent("LockWaits." + method + " " + held.getClass().getName(), key -> new LongAdder()).add(nanos);
        Thread.sleep(400);
    }

    static void viaLock() throws Exception {
        long since = System.nanoTime();
        lock.lock();
        hold("viaLock", lock, since);
        lock.unlock();
    }

    static void viaTryLock() throws Exception {
        long since = System.nanoTime();
        shared.writeLock().tryLock(1, TimeUnit.HOURS);
        hold("viaTryLock", shared, since);
        shared.writeLock().unlock();
    }

    static void viaStamp() throws Exception {
        long since = System.nanoTime(), stamp = stamped.writeLock();
        hold("viaStamp", stamped, since);
        stamped.unlock(stamp);
    }

    static void viaPermit() throws Exception {
        long since = System.nanoTime();
        permit.acquire();
        hold("viaPermit", permit, since);
        permit.release();
    }

    static void viaSynchronized() throws Exception {
        long since = System.nanoTime();
        synchronized (gate) {
            hold("viaSynchronized", gate, since);
        }
    }

    static void contend(String name) throws Exception {
        ThreadPoolExecutor idle = (ThreadPoolExecutor) Executors.newFixedThreadPool(10);
        idle.prestartAllCoreThreads();
        Threads.start("spare", ReservedThreadExecutor.ReservedThread::waitForTask);
        Threads.Job[] ways = {LockWaits::viaLock, LockWaits::viaTryLock, LockWaits::viaStamp, LockWaits::viaPermit, LockWaits::viaSynchronized};
        CountDownLatch done = new CountDownLatch(4 * ways.length);
        for (Threads.Job way : ways)
            for (int i = 0; i < 4; i++)
                Threads.start(way == ways[4] ? "platform" : name, () -> {
                    way.run();
                    done.countDown();
                });
        done.await();
        idle.shutdown();
        waited.forEach((what, nanos) -> System.out.println(what + " " + nanos));
    }

    static void awaitOwner(ReentrantLock other) {
        while (!other.isLocked()) Thread.yield();
    }

    /** "left" and "right" deadlock through a monitor and a lock. "patient" and "stuck" would not, in the end. */
    static void tangle() throws Exception {
        ReentrantLock first = new ReentrantLock(), second = new ReentrantLock();
        CountDownLatch entered = new CountDownLatch(1);
        Threads.start("left", () -> {
            synchronized (gate) {
                entered.countDown();
                awaitOwner(lock);
                lock.lock();
            }
        });
        entered.await();
        Thread right = Threads.start("right", () -> {
            lock.lock();
            viaSynchronized();
        });
        Thread behind = Threads.start("behind", LockWaits::viaSynchronized);
        Thread patient = Threads.start("patient", () -> {
            first.lock();
            awaitOwner(second);
            second.tryLock(1, TimeUnit.HOURS);
        });
        Thread stuck = Threads.start("stuck", () -> {
            second.lock();
            awaitOwner(first);
            first.lock();
        });
        while (!lock.hasQueuedThreads() || right.getState() != Thread.State.BLOCKED || behind.getState() != Thread.State.BLOCKED
                || patient.getState() != Thread.State.TIMED_WAITING || stuck.getState() != Thread.State.WAITING)
            Thread.sleep(1);
        Thread.sleep(100);
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("tangle")) tangle();
        else contend(args[0]);
    }
}
