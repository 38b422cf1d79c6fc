import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.*;

/** Usage: Confided DUMP. Keeps secrets wherever a report looks, and enough of them to be a leak. */
public class Confided {
    static class Vault {
        String password = secret("string");
        char[] letters = (secret("chars") + "\u0416").toCharArray();
        StringBuilder builder = new StringBuilder(secret("builder"));
        long pin = 7355608001L;
        Long boxed = 7355608002L;
        long[] numbers = {7355608003L};
        double real = 7355608.25;
        Exception failure = new IllegalStateException(secret("exception"));
        Map<Long, String> byNumber = new TreeMap<>(Collections.singletonMap(7355608004L, secret("value")));
        Set<String> members = new HashSet<>(Arrays.asList(secret("member")));
        Map<String, byte[]> byName = new HashMap<>();
        List<String> copies = new ArrayList<>();
    }

    static final Vault VAULT = new Vault();
    static final String TOKEN = secret("static");
    static final ThreadLocal<String> SESSION = new ThreadLocal<>();
    static final BlockingQueue<String> WAITING = new LinkedBlockingQueue<>();

    static String secret(String kind) {
        return "hunter2-" + kind;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 300; i++) VAULT.byName.put(secret("key" + i), new byte[20000]);
        for (int i = 0; i < 2000; i++) VAULT.copies.add(secret("copy"));
        for (int i = 0; i < 2000; i++) WAITING.add(secret("task" + i));
        SESSION.set(secret("thread-local"));
        String local = secret("local") + new String(new char[5000]).replace('\0', '.');
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
        if (local.isEmpty()) throw new AssertionError();
    }
}
