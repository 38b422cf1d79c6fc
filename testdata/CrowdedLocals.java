import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * ThreadLocals that only a long list in a local holds, so that the search for each one's holder is
 * costly. Another, which many threads have set, is in a field. Arguments: COUNT FILE.
 */
public class CrowdedLocals {
    static class Service {
        ThreadLocal<Object> context;
    }

    static class Context {}

    static Service service;

    public static void main(String[] args) throws Exception {
        List<Object> crowd = new LinkedList<>();
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            ThreadLocal<Object> local = new ThreadLocal<>();
            local.set(new int[2]);
            crowd.add(local);
        }
        ThreadLocal<Object> context = new ThreadLocal<>();
        CountDownLatch ready = new CountDownLatch(100), done = new CountDownLatch(1);
        for (int i = 0; i < 100; i++)
            new Thread(() -> {
                context.set(new Context());
                ready.countDown();
                try {
                    done.await();
                } catch (InterruptedException e) {
                    return;
                }
            }).start();
        ready.await();
        service = new Service();
        service.context = context;
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
        done.countDown();
        System.out.println(crowd.size() + " " + context.get());
    }
}
