import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.LockSupport;

/** Usage: Secrets DUMP. Hides a secret in every way that a heap can, and dumps it, garbage too. */
public class Secrets {
    static class Record {
        long id = 4711;
    }

    static class Account extends Record {
        String password = secret("latin");
        String wide = secret("wide") + "\u20ac";
        char[] chars = secret("chars").toCharArray();
        byte[] little = secret("little").getBytes(StandardCharsets.UTF_16LE);
        long pin = number("hunterLG");
        int code = (int) number("hU#2");
        Long boxed = number("hunterBX");
        long[] numbers = {number("hunterLA")};

        String status = new StringBuilder("nepo").reverse() + " \u20ac";
        int[] scores = {7, 8, 9};
        Integer visits = 123456;
    }

    static long staticPin = number("hunterST");
    static int limit = 99;
    static String region = "north";
    static Account[] accounts = new Account[100];
    static byte[][] survivors = new byte[2000][];

    static String secret(String kind) {
        return new StringBuilder("-2retnuh").reverse().append(kind).toString();
    }

    static long number(String text) {
        long value = 0;
        for (char c : text.toCharArray()) value = value << 8 | c;
        return value;
    }

    /** Never runs, so this text is only a symbol of the JVM's. */
    static String unused() {
        return "hunter2-literal";
    }

    /** A collector may leave the dead among the living where they are, and call them an int[]. */
    static void leaveFiller() {
        for (int i = 0; i < survivors.length; i++)
            survivors[i] = i % 50 == 25 ? ("................" + secret("filler")).getBytes() : new byte[1000];
        System.gc();
        for (int i = 25; i < survivors.length; i += 50) survivors[i] = null;
        System.gc();
    }

    /** As a server does that names a thread after its request. */
    static void startRequest() {
        ThreadGroup tenant = new ThreadGroup(new ThreadGroup(secret("parent")), secret("group"));
        Thread thread = new Thread(tenant, () -> {
            while (true) LockSupport.park();
        }, secret("thread"));
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != Thread.State.WAITING) Thread.yield();
    }

    public static void main(String[] args) throws Exception {
        Thread.currentThread().setName("teller \u20ac");
        startRequest();
        leaveFiller();
        for (int i = 0; i < accounts.length; i++) accounts[i] = new Account();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], false);
    }
}
