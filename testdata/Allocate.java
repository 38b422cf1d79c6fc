import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/**
 * Allocates garbage at one site for each size. Prints "METHOD BYTES OBJECTS" as the JVM counts.
 * Usage: Allocate SMALL_OBJECTS MEDIUM_OBJECTS LARGE_OBJECTS
 */
public class Allocate {
    static final ThreadMXBean JVM = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static Object sink;

    static void small(int count) {
        for (int i = 0; i < count; i++) sink = new long[14];
    }

    static void medium(int count) {
        for (int i = 0; i < count; i++) sink = new byte[100000];
    }

    static void large(int count) {
        for (int i = 0; i < count; i++) sink = new int[250000];
    }

    static long allocated() {
        return JVM.getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    public static void main(String[] args) {
        String[] methods = {"small ", "medium ", "large "};
        for (int i = 0; i < args.length; i++) {
            int count = Integer.parseInt(args[i]);
            long before = allocated();
            if (i == 0) small(count);
            if (i == 1) medium(count);
            if (i == 2) large(count);
            long bytes = allocated() - before;
            System.out.println(new StringBuilder(methods[i]).append(bytes).append(' ').append(count));
        }
    }
}
