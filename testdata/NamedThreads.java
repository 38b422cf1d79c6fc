import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Parks threads with awkward names in the group "planted". Each is three calls deep in descend, and
 * holds some MiB in a local variable. From JDK 21, some are virtual.
 */
public class NamedThreads {
    static final class Holder implements Runnable {
        final CountDownLatch holding = new CountDownLatch(1);
        final int mebibytes;

        Holder(int mebibytes) {
            this.mebibytes = mebibytes;
        }

        @Override
        public void run() {
            descend(3);
        }

        void descend(int depth) {
            if (depth > 1) descend(depth - 1);
            else hold();
        }

        void hold() {
            byte[] local = new byte[mebibytes << 20];
            holding.countDown();
            while (local.length > 0) LockSupport.park();
        }
    }

    static final ThreadGroup GROUP = new ThreadGroup("planted");

    public static void main(String[] args) throws Exception {
        startPlatform("plain", 1);
        startPlatform("Käse", 2);
        startPlatform("线程 нить 🧵", 3);
        startPlatform("=<b>\"a\",\n\u001b[31m&", 4);
        if (Double.parseDouble(System.getProperty("java.specification.version")) >= 21) {
            startVirtual("virtual", 5);
            startVirtual("virtual 线程", 6);
        }
        Idle.untilEndOfInput();
    }

    static void startPlatform(String name, int mebibytes) throws Exception {
        Holder holder = new Holder(mebibytes);
        Thread thread = new Thread(GROUP, holder, name);
        thread.setDaemon(true);
        thread.start();
        awaitParked(thread, holder);
    }

    static void startVirtual(String name, int mebibytes) throws Exception {
        Holder holder = new Holder(mebibytes);
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        Thread thread = (Thread) start.invoke(null, holder);
        thread.setName(name);
        awaitParked(thread, holder);
    }

    static void awaitParked(Thread thread, Holder holder) throws InterruptedException {
        holder.holding.await();
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
    }
}
