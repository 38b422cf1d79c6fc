import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.CountDownLatch;

/**
 * Keeps 20 payloads of 1 MiB in a way that a dump may not show. It writes before.hprof and
 * after.hprof. The argument is one of:
 *
 * <pre>
 * values    a ClassValue keeps them on String.class
 * plugin    the same, but they are of a class whose loader nothing else holds
 * parked    they are locals of parked virtual threads (JDK 21 and later)
 * garbage   nothing keeps them, and the dump has all objects
 * </pre>
 */
public class HiddenHolders {
    static final int PAYLOADS = 20;
    static final CountDownLatch NEVER = new CountDownLatch(1);
    static Object last;

    public static class Payload {
        final StringBuilder log = new StringBuilder(); // usually a sign of garbage, but not here
        final byte[] bytes = new byte[1 << 20];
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

    static void park() throws Exception {
        CountDownLatch started = new CountDownLatch(PAYLOADS);
        Runnable task = () -> {
            Payload payload = new Payload();
            started.countDown();
            try {
                NEVER.await();
            } catch (InterruptedException e) {
                last = e;
            }
            last = payload;
        };
        for (int i = 0; i < PAYLOADS; i++)
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        started.await();
        Thread.sleep(300);
    }

    public static void main(String[] args) throws Exception {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        vm.dumpHeap("before.hprof", true);
        if (args[0].equals("values")) new Keeper().run();
        if (args[0].equals("plugin")) runPlugin();
        if (args[0].equals("parked")) park();
        for (int i = 0; args[0].equals("garbage") && i < PAYLOADS; i++) last = new Payload();
        last = null;
        vm.dumpHeap("after.hprof", !args[0].equals("garbage"));
    }
}
