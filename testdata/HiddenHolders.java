import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/**
 * Keeps payloads in a way that a dump may not show. It writes before.hprof and after.hprof, of live
 * objects only, and between them all.hprof. There are 20 of 1 MiB, unless the properties "payloads"
 * and "bytes" say otherwise. Each argument is one of:
 *
 * <pre>
 * values    a ClassValue keeps them on String.class
 * plugin    the same, but they are of a class whose loader nothing else holds
 * parked    they are locals of parked virtual threads (JDK 21 and later)
 * circles   the same, and each refers to itself
 * idle      one virtual thread is parked, with none of them
 * garbage   nothing keeps them
 * </pre>
 */
public class HiddenHolders {
    static final int PAYLOADS = Integer.getInteger("payloads", 20);
    static final int BYTES = Integer.getInteger("bytes", 1 << 20);
    static final CountDownLatch NEVER = new CountDownLatch(1);
    static Object last;

    public static class Payload {
        final StringBuilder log = new StringBuilder(); // usually a sign of garbage, but not here
        final byte[] bytes = new byte[BYTES];
        Object keeper;
    }

    /** The value refers to its own ClassValue, so the entry never goes. */
    public static class Keeper extends ClassValue<Object> implements Runnable {
        @Override
        protected Object computeValue(Class<?> type) {
            Payload payload = new Payload();
            payload.keeper = this;
            return payload;
        }

        @Override
        public void run() {
            for (int i = 0; i < PAYLOADS; i++) new Keeper().get(String.class);
        }
    }

    static void runPlugin() throws Exception {
        URL[] path = {HiddenHolders.class.getProtectionDomain().getCodeSource().getLocation()};
        Class<?> keeper = new URLClassLoader(path, null).loadClass("HiddenHolders$Keeper");
        ((Runnable) keeper.getConstructor().newInstance()).run();
    }

    static void park(int threads, Supplier<Object> local) throws Exception {
        CountDownLatch started = new CountDownLatch(threads);
        Runnable task = () -> {
            Object kept = local.get();
            started.countDown();
            try {
                NEVER.await();
            } catch (InterruptedException e) {
                last = e;
            }
            last = kept;
        };
        for (int i = 0; i < threads; i++)
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        started.await();
        Thread.sleep(300);
    }

    static Payload circle() {
        Payload payload = new Payload();
        payload.keeper = new Object[] {payload};
        return payload;
    }

    public static void main(String[] args) throws Exception {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        vm.dumpHeap("before.hprof", true);
        for (String way : args) {
            if (way.equals("values")) new Keeper().run();
            if (way.equals("plugin")) runPlugin();
            if (way.equals("parked")) park(PAYLOADS, Payload::new);
            if (way.equals("circles")) park(PAYLOADS, HiddenHolders::circle);
            if (way.equals("idle")) park(1, () -> null);
            for (int i = 0; way.equals("garbage") && i < PAYLOADS; i++) last = new Payload();
        }
        last = new StringBuilder();
        last = null;
        vm.dumpHeap("all.hprof", false);
        vm.dumpHeap("after.hprof", true);
    }
}
