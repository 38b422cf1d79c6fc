import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Uses CPU time by the thread's own clock, so that a busy machine changes no count.
 * Usage: Burn spin|split|bias|deep|calls|native MILLISECONDS [THREAD...]
 *        Burn count ROUNDS [THREAD...], for virtual threads, which have no such clock
 */
public class Burn {
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    static volatile long sink;

    static long deadline(long ms) {
        return CLOCK.getCurrentThreadCpuTime() + ms * 1000000;
    }

    static boolean isBefore(long deadline) {
        return CLOCK.getCurrentThreadCpuTime() < deadline;
    }

    static void work() {
        long x = sink;
        for (long i = 0; i < 2000000; i++) x = (x ^ x >>> 29) * 0x9E3779B97F4A7C15L + i; // hot line
        sink = x;
    }

    static void spin(long ms) {
        for (long end = deadline(ms); isBefore(end); ) work();
    }

    static void seventy(long ms) {
        spin(ms * 7 / 10);
    }

    static void thirty(long ms) {
        spin(ms * 3 / 10);
    }

    static void split(long ms) {
        for (int i = 0; i < 2; i++) {
            seventy(ms / 2);
            thirty(ms / 2);
        }
    }

    static void bias(long ms) {
        for (long end = deadline(ms); isBefore(end); ) {
            for (int i = 0; i < 50; i++) sink = Bias.batch(sink);
        }
    }

    static void deep(long ms, int depth) {
        if (depth > 1) deep(ms, depth - 1);
        else spin(ms);
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    /** Much of its time goes to building frames, when a stack is hard to walk. */
    static void calls(long ms) {
        for (long end = deadline(ms); isBefore(end); ) sink += fibonacci(30);
    }

    static void inKernel(long ms) throws IOException {
        byte[] bytes = new byte[1 << 20];
        try (FileInputStream random = new FileInputStream("/dev/urandom")) {
            for (long end = deadline(ms); isBefore(end); ) sink += random.read(bytes);
        }
    }

    static void burn(String how, long ms) throws IOException {
        if (how.equals("split")) split(ms);
        else if (how.equals("bias")) bias(ms);
        else if (how.equals("deep")) deep(ms, 3000);
        else if (how.equals("calls")) calls(ms);
        else if (how.equals("native")) inKernel(ms);
        else if (how.equals("count")) for (int i = 0; i < ms; i++) work();
        else spin(ms);
    }

    public static void main(String[] args) throws Exception {
        long ms = Long.parseLong(args[1]);
        if (args.length == 2) burn(args[0], ms);
        for (int i = 2; i < args.length; i++) Threads.start(args[i], () -> burn(args[0], ms)).join();
    }
}
