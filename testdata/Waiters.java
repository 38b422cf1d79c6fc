import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.locks.LockSupport;

/** Leaves a thread waiting in each way, in the group "inner" within "outer". */
public class Waiters {
    static final Object HELD = new Object();

    static void sleep() throws InterruptedException {
        synchronized (HELD) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static void block() {
        synchronized (HELD) {}
    }

    static void park() {
        while (true) LockSupport.park();
    }

    static boolean isAccepting(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 0 && stack[0].isNativeMethod()
                && stack[0].getMethodName().toLowerCase().contains("accept");
    }

    public static void main(String[] args) throws Exception {
        ThreadGroup group = new ThreadGroup(new ThreadGroup("outer"), "inner");
        Threads.await(Threads.start(group, "sleeper", Waiters::sleep), Thread.State.TIMED_WAITING);
        Threads.await(Threads.start(group, "blocked", Waiters::block), Thread.State.BLOCKED);
        Threads.await(Threads.start(group, "parked", Waiters::park), Thread.State.WAITING);
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Thread acceptor = Threads.start(group, "acceptor", server::accept);
        while (!isAccepting(acceptor)) Thread.sleep(1);
    }
}
