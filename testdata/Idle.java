import java.io.IOException;
import java.lang.management.ManagementFactory;

/** Keeps a workload alive and still, so that a test can look at it from outside. */
final class Idle {
    /** Prints "ready PID", then waits until stdin is closed. */
    static void untilEndOfInput() throws IOException {
        String name = ManagementFactory.getRuntimeMXBean().getName();
        System.out.println("ready ".concat(name.substring(0, name.indexOf('@'))));
        while (System.in.read() >= 0) {}
    }
}
