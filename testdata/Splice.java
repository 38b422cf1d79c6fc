import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads that do equal work under two callers, each time after a park far below. Usage: Splice ROUNDS */
public class Splice {
    static void layer(int depth) {
        if (depth > 0) {
            layer(depth - 1);
        } else {
            LockSupport.parkNanos(100000);
            Burn.work();
        }
    }

    static void checkout() {
        layer(40);
    }

    static void search() {
        layer(40);
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            threads.add(Threads.start("virtual", () -> {
                for (int round = Integer.parseInt(args[0]); round > 0; round--) {
                    checkout();
                    search();
                }
            }));
        }
        for (Thread thread : threads) {
            System.gc();
            thread.join();
        }
    }
}
