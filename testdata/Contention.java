/**
 * Makes threads wait for a monitor. Prints the least and the most nanoseconds that this took.
 * Usage: Contention NAME WAITS
 */
public class Contention {
    static final class Gate {}

    static final Gate GATE = new Gate();
    static volatile long least, most;

    static void enter() {
        long start = System.nanoTime();
        synchronized (GATE) {
            most += System.nanoTime() - start;
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = Integer.parseInt(args[1]); i > 0; i--) {
            Thread waiter;
            synchronized (GATE) {
                waiter = Threads.start(args[0], Contention::enter);
                Threads.await(waiter, Thread.State.BLOCKED);
                long start = System.nanoTime();
                Thread.sleep(40);
                least += System.nanoTime() - start;
            }
            waiter.join();
        }
        System.out.println(least + " " + most);
    }
}
