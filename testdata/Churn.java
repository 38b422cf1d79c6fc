/** Leaves threads behind that load classes, start threads, contend and collect without end. */
public class Churn {
    static final Object LOCK = new Object();

    static void visit() throws Exception {
        synchronized (LOCK) {
            Unloading.runGuest();
        }
        Thread.yield();
    }

    static void churn(String name) throws Exception {
        for (int round = 1; ; round++) {
            Thread first = Threads.start(name, Churn::visit), second = Threads.start(name, Churn::visit);
            Threads.start(name, () -> {}).join();
            first.join();
            second.join();
            if (round % 20 == 0) System.gc();
        }
    }

    public static void main(String[] args) throws Exception {
        Threads.start("churn", () -> churn("brief"));
        Threads.start("churn", () -> churn(Threads.canBeVirtual() ? "virtual" : "brief"));
    }
}
