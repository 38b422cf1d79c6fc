import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

/** Plants one kind of leak, and dumps the heap. Usage: Culprits MODE [DUMP] */
public class Culprits {
    static final int MIB = 1 << 20;

    static final Map<Integer, Session> SESSIONS = new HashMap<>();
    static final List<Object> LISTENERS = new ArrayList<>();
    static List<byte[]> images;
    static Map<Integer, long[]> prices;
    static int[] table;
    static Link history;
    static Server server;
    static Object first, second;
    static volatile long sink;

    static class Session {
        final byte[] state;

        Session() {
            state = new byte[1008];
        }
    }

    static class Link {
        Link next;
        Object payload;
    }

    static class Server {
        final Queue<Session> backlog = new LinkedList<>();
        Object current;
    }

    static class Document {
        final byte[] text = new byte[5 * MIB];
    }

    static class Draft extends Document {}

    static class Closed {}

    /** Each PluginLoader has its own copy. */
    public static class Plugin {
        static final byte[] CACHE = new byte[3 << 20];
        public Object helper;
    }

    static class PluginLoader extends ClassLoader {
        Object newPlugin() throws Exception {
            byte[] code = Files.readAllBytes(
                    Paths.get(Culprits.class.getResource("Culprits$Plugin.class").toURI()));
            return defineClass("Culprits$Plugin", code, 0, code.length).getConstructor().newInstance();
        }
    }

    public static void main(String[] args) throws Exception {
        String dump = args.length > 1 ? args[1] : null;
        switch (args[0]) {
            case "map": addSessions(10000); break;
            case "statics": fillStatics(); break;
            case "chain": growChain(); break;
            case "group": shareSessions(); break;
            case "field": fillBacklog(); break;
            case "tenant": fillOneTenant(); break;
            case "local": holdInLocal(dump); return;
            case "threads": startHoarders(); break;
            case "oom": runOutInThread(); return;
            case "healthy": work(); break;
            case "soft": cacheSoftly(); break;
            case "holders": shareDocument(); break;
            case "loaders": leakPlugins(); break;
            case "nested": leakNestedPlugins(); break;
            case "busy": growWhileBusy(dump); return;
            case "growth": grow(dump); break;
            case "before": profile(3, 1, 2000); break;
            case "after": profile(1, 3, 12000); break;
            default: throw new IllegalArgumentException(args[0]);
        }
        if (dump != null) dump(dump);
    }

    static void dump(String file) throws IOException {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(file, true);
    }

    static void addSessions(int count) {
        for (int i = 0; i < count; i++) SESSIONS.put(SESSIONS.size(), new Session()); // add
    }

    static void fillStatics() {
        images = new ArrayList<>();
        prices = new ConcurrentHashMap<>();
        for (int i = 0; i < 90; i++) images.add(new byte[100 << 10]);
        for (int i = 0; i < 700; i++) prices.put(i, new long[1280]);
        table = new int[5 * MIB / 4];
    }

    /** The oldest link holds the only Closed. */
    static void growChain() {
        for (int i = 0; i < 50000; i++) {
            Link link = new Link();
            link.next = history;
            link.payload = i == 0 ? new Closed() : new byte[112];
            history = link;
        }
    }

    /** Neither collection retains the sessions, since both hold them. */
    static void shareSessions() {
        addSessions(8000);
        LISTENERS.addAll(SESSIONS.values());
    }

    static void fillBacklog() {
        server = new Server();
        for (int i = 0; i < 8000; i++) server.backlog.add(new Session());
    }

    /** The map is not to blame, but one of its values. */
    static void fillOneTenant() {
        Map<Integer, Server> tenants = new TreeMap<>();
        for (int i = 0; i < 50; i++) tenants.put(i, new Server());
        for (int i = 0; i < 8000; i++) tenants.get(9).backlog.add(new Session());
        first = tenants;
    }

    static void holdInLocal(String file) throws IOException {
        List<Session> batch = new ArrayList<>();
        for (int i = 0; i < 8000; i++) batch.add(new Session());
        dump(file); // local
        sink = batch.size();
    }

    /** No thread holds much, but together they do. */
    static void startHoarders() throws InterruptedException {
        CountDownLatch ready = new CountDownLatch(20);
        for (int i = 0; i < 20; i++) {
            Thread thread = new Thread(() -> hoard(ready));
            thread.setDaemon(true);
            thread.start();
        }
        ready.await();
    }

    static void hoard(CountDownLatch ready) {
        byte[] buffer = new byte[400 << 10];
        ready.countDown();
        while (true) {
            java.util.concurrent.locks.LockSupport.park(); // hoard
            sink = buffer.length;
        }
    }

    static void runOutInThread() throws InterruptedException {
        Thread thread = new Thread(Culprits::runOut, "importer");
        thread.start();
        thread.join();
    }

    static void runOut() {
        try {
            while (true) LISTENERS.add(new byte[64 << 10]); // oom
        } finally {
            LISTENERS.clear();
        }
    }

    static void work() {
        for (int round = 0; round < 50; round++) {
            SESSIONS.clear();
            addSessions(500);
        }
    }

    static void cacheSoftly() {
        first = new SoftReference<>(new Document());
    }

    static void shareDocument() {
        Document document = new Draft();
        server = new Server();
        server.current = document;
        LISTENERS.add(document);
        first = new WeakReference<>(document);
        second = new SoftReference<>(new Closed());
    }

    /** The third is let go. */
    static void leakPlugins() throws Exception {
        for (int i = 0; i < 2; i++) LISTENERS.add(new PluginLoader().newPlugin());
        new PluginLoader().newPlugin();
    }

    /** Only the first plugin holds the second. */
    static void leakNestedPlugins() throws Exception {
        Object outer = new PluginLoader().newPlugin();
        outer.getClass().getField("helper").set(outer, new PluginLoader().newPlugin());
        LISTENERS.add(outer);
    }

    /** In the second dump a local holds the queue too. */
    static void growWhileBusy(String file) throws IOException {
        fillBacklog();
        dump("old-" + file);
        Queue<Session> backlog = server.backlog;
        for (int i = 0; i < 1000; i++) backlog.add(new Session());
        dump(file);
        sink = backlog.size();
    }

    static void grow(String file) throws IOException {
        addSessions(1000);
        fillBacklog();
        dump("old-" + file);
        addSessions(4000);
        for (int i = 0; i < 1000; i++) server.backlog.remove();
    }

    static void profile(int parsing, int rendering, int sessions) {
        addSessions(sessions);
        for (int i = 0; i < 10; i++) {
            parse(parsing * 8000000);
            render(rendering * 8000000);
        }
    }

    static void parse(int steps) {
        long value = sink;
        for (long i = 0; i < steps; i++) value = value * 31 + (value >>> 7) + i;
        sink = value;
    }

    static void render(int steps) {
        long value = sink;
        for (long i = 0; i < steps; i++) value = value * 31 + (value >>> 7) + i;
        sink = value;
    }
}
