import java.util.concurrent.CountDownLatch;

/**
 * "leak" dies with a full heap. "deadlock" exits after two threads have each waited 600 ms.
 * "notified" exits with a lock that another thread needs to return from Object.wait.
 */
public class Doomed {
    static final class Lock {}

    static Object[] chain;

    static Thread lockBoth(Lock first, Lock second, CountDownLatch holding) throws Exception {
        return Threads.start("locker", () -> {
            synchronized (first) {
                holding.countDown();
                while (holding.getCount() > 0) Thread.yield();
                synchronized (second) {
                    chain = null;
                }
            }
        });
    }

    static void exitAfterNotifying(Lock lock) throws Exception {
        Thread waiter = Threads.start("waiter", () -> {
            synchronized (lock) {
                lock.wait();
            }
        });
        while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
        synchronized (lock) {
            lock.notify();
            while (waiter.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            System.exit(0);
        }
    }

    public static void main(String[] args) throws Exception {
        while (args[0].equals("leak")) chain = new Object[] {chain, new byte[200]};
        if (args[0].equals("notified")) exitAfterNotifying(new Lock());
        Lock a = new Lock(), b = new Lock();
        CountDownLatch holding = new CountDownLatch(2);
        for (Thread thread : new Thread[] {lockBoth(a, b, holding), lockBoth(b, a, holding)})
            while (holding.getCount() > 0 || thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        Thread.sleep(600);
        System.exit(0);
    }
}
