import java.io.IOException;
import java.lang.management.ManagementFactory;

/** Keeps a workload alive and still, so that a test can look at it from outside. */
final class Idle {
    /** Prints "ready PID". */
    static void sayReady() {
        String name = ManagementFactory.getRuntimeMXBean().getName();
        System.out.println("ready ".concat(name.substring(0, name.indexOf('@'))));
    }

    /** Says that it is ready, then waits until stdin is closed. */
    static void untilEndOfInput() throws IOException {
        sayReady();
        while (System.in.read() >= 0) {}
    }
}
