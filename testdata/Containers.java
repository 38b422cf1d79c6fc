import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.*;

/**
 * Fills each of the JDK's collections and kinds of text, dumps the heap, and writes what Java itself
 * says that they hold to expected.txt, a line each: "NAME size N", "NAME item [POSITION] TEXT",
 * "NAME entry KEY VALUE" or "NAME text HEX-OF-UTF-8".
 *
 * <p>Usage: java Containers OUT.hprof
 */
public class Containers {
    /** `how` is "ordered", "unordered" or "text". */
    static final class Case {
        String name, how;
        Object subject;
    }

    /** Keys that all collide, so that their bin becomes a tree. */
    static final class Clash implements Comparable<Clash> {
        final String name;

        Clash(String name) { this.name = name; }
        @Override public int hashCode() { return 7; }
        @Override public String toString() { return name; }
        @Override public int compareTo(Clash other) { return name.compareTo(other.name); }
    }

    static final class Late implements Delayed, Runnable {
        final String name;

        Late(String name) { this.name = name; }
        @Override public String toString() { return name; }
        @Override public long getDelay(TimeUnit unit) { return 1; }
        @Override public int compareTo(Delayed other) { return name.compareTo(other.toString()); }
        @Override public void run() {}
    }

    /** These two have fields with the names of their superclasses'. */
    static final class Cache extends LinkedHashMap<String, String> {
        int size = 1000;
        String head = "other";
    }

    static final class Page extends ArrayList<String> {
        int size = 1;
        Object[] elementData = {"other"};
    }

    static final List<Case> CASES = new ArrayList<>();
    static final List<String> WORDS = words(40);
    static final ThreadLocal<Late> LOCAL = new ThreadLocal<>();
    static final ScheduledThreadPoolExecutor TIMER = new ScheduledThreadPoolExecutor(1);
    static final ForkJoinPool POOL = new ForkJoinPool(1);
    static Object view;

    public static void main(String[] args) throws Exception {
        addLists();
        addSets();
        addQueues();
        addMaps();
        addImmutables();
        addTexts();
        fillHiddenCollections();
        add("ordered", pushed(new ConcurrentLinkedDeque<String>(), 5));
        try (PrintStream out = new PrintStream("expected.txt", "UTF-8")) {
            for (Case each : CASES) describe(each, out);
        }
        // Its head lags behind its first item, but only until it is read.
        CASES.get(CASES.size() - 1).subject = pushed(new ConcurrentLinkedDeque<String>(), 5);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
        System.exit(0);
    }

    static List<String> words(int count) {
        List<String> words = new ArrayList<>();
        for (int i = 0; i < count; i++) words.add("w" + i * 7 % count);
        return words;
    }

    static void add(String how, Object... subjects) {
        for (Object subject : subjects) {
            Case each = new Case();
            each.name = subject.getClass().getName() + "#" + CASES.size();
            each.how = how;
            each.subject = subject;
            CASES.add(each);
        }
    }

    static <T extends Collection<String>> T filled(T collection) {
        collection.addAll(WORDS);
        collection.remove("w3");
        return collection;
    }

    static <T extends Map<String, String>> T filled(T map) {
        for (String word : WORDS) map.put(word, word.toUpperCase(Locale.ROOT));
        map.remove(WORDS.get(3));
        return map;
    }

    static <T extends Collection<String>> T withNull(T collection) {
        collection.add(null);
        return filled(collection);
    }

    static <T extends Map<String, String>> T withNulls(T map) {
        map.put(null, "of-null");
        map.put("to-null", null);
        return filled(map);
    }

    static <T extends Queue<String>> T wrappedRound(T queue) {
        for (String word : words(29)) {
            queue.add(word);
            if (queue.size() > 7) queue.remove();
        }
        return queue;
    }

    static <T extends Deque<String>> T pushed(T deque, int count) {
        for (String word : words(count)) deque.addFirst(word);
        return deque;
    }

    static Map<Object, String> treeified(Map<Object, String> map) {
        for (String word : WORDS) map.put(new Clash(word), word);
        return map;
    }

    static void addLists() {
        List<String> list = filled(new ArrayList<String>());
        add("ordered", withNull(new ArrayList<String>()), new ArrayList<>(words(3000)),
                withNull(new Vector<String>()), filled(new Stack<String>()), filled(new Page()),
                withNull(new LinkedList<String>()), Arrays.asList("a", null, "c"),
                withNull(new CopyOnWriteArrayList<String>()), Collections.singletonList("one"),
                Collections.unmodifiableList(Collections.synchronizedList(list)),
                Collections.checkedList(list, String.class), Collections.emptyList(),
                new ArrayList<>(), new LinkedList<>());
    }

    static void addSets() {
        add("ordered", withNull(new LinkedHashSet<String>()), filled(new TreeSet<String>()),
                filled(new CopyOnWriteArraySet<String>()), Collections.singleton("one"),
                filled(new ConcurrentSkipListSet<String>()), Collections.emptySet(),
                EnumSet.of(TimeUnit.SECONDS, TimeUnit.DAYS),
                EnumSet.of(Character.UnicodeScript.LATIN, Character.UnicodeScript.UNKNOWN));
        add("unordered", withNull(new HashSet<String>()), new HashSet<>(),
                filled(ConcurrentHashMap.<String>newKeySet()),
                withNull(Collections.newSetFromMap(new IdentityHashMap<String, Boolean>())));
    }

    static void addQueues() {
        add("ordered", wrappedRound(new ArrayDeque<String>(8)), pushed(new ArrayDeque<String>(), 5),
                wrappedRound(new ArrayBlockingQueue<String>(8)),
                wrappedRound(new LinkedBlockingQueue<String>()),
                wrappedRound(new LinkedBlockingDeque<String>()),
                wrappedRound(new ConcurrentLinkedQueue<String>()),
                wrappedRound(new LinkedTransferQueue<String>()),
                wrappedRound(new ConcurrentLinkedDeque<String>()));
        add("unordered", filled(new PriorityQueue<String>()),
                filled(new PriorityBlockingQueue<String>()),
                new DelayQueue<>(Arrays.asList(new Late("b"), new Late("a"))));
    }

    static void addMaps() {
        Map<TimeUnit, String> units = new EnumMap<>(TimeUnit.class);
        units.put(TimeUnit.HOURS, "h");
        units.put(TimeUnit.DAYS, null);
        Properties properties = new Properties();
        properties.putAll(filled(new HashMap<String, String>()));
        Map<String, String> map = filled(new TreeMap<String, String>());
        add("ordered", withNulls(new LinkedHashMap<String, String>()), filled(new Cache()), map,
                units, filled(new ConcurrentSkipListMap<String, String>()),
                Collections.singletonMap("k", "v"), Collections.emptyMap(),
                Collections.unmodifiableMap(map), Collections.synchronizedMap(map),
                Collections.checkedMap(map, String.class, String.class));
        add("unordered", withNulls(new HashMap<String, String>()), new HashMap<>(), properties,
                filled(new Hashtable<String, String>()), new ConcurrentHashMap<>(),
                withNulls(new WeakHashMap<String, String>()),
                withNulls(new IdentityHashMap<String, String>()),
                filled(new ConcurrentHashMap<String, String>()),
                treeified(new HashMap<>()), treeified(new ConcurrentHashMap<>()));
    }

    /** List.of and the like, which Java 8 lacks. */
    static void addImmutables() throws Exception {
        if (System.getProperty("java.version").startsWith("1.")) return;
        for (int count : new int[] {0, 1, 2, 4, 6}) {
            Class<?>[] types = new Class<?>[count];
            Arrays.fill(types, Object.class);
            Object[] items = words(count).toArray();
            add("ordered", List.class.getMethod("of", types).invoke(null, items));
            add("unordered", Set.class.getMethod("of", types).invoke(null, items));
            if (count % 2 == 0) add("unordered", Map.class.getMethod("of", types).invoke(null, items));
        }
    }

    static void addTexts() {
        String big = String.join(" ", words(60000));
        for (String text : new String[] {"", "plain", "caf\u00e9", "\u65e5\u672c \ud83d\ude00", big}) {
            StringBuilder shortened = new StringBuilder(text).append("left over");
            shortened.setLength(text.length());
            add("text", text, shortened, new StringBuffer(text), text.toCharArray());
        }
    }

    /** Those that only the JDK can iterate: 3 timers, 4 tasks behind a busy one, and a local. */
    static void fillHiddenCollections() throws InterruptedException {
        for (int i = 0; i < 3; i++) TIMER.schedule(new Late("timer"), 1, TimeUnit.DAYS);
        CountDownLatch busy = new CountDownLatch(1);
        POOL.execute(() -> {
            busy.countDown();
            new Semaphore(0).acquireUninterruptibly();
        });
        busy.await();
        for (int i = 0; i < 4; i++) POOL.execute(new Late("task"));
        LOCAL.set(new Late("local"));
        view = Collections.unmodifiableList(WORDS.subList(1, 4));
    }

    static void describe(Case each, PrintStream out) throws Exception {
        Object subject = each.subject;
        if (each.how.equals("text")) {
            String text = subject instanceof char[] ? new String((char[]) subject) : subject.toString();
            StringBuilder hex = new StringBuilder();
            for (byte b : text.getBytes("UTF-8")) hex.append(Integer.toHexString(b & 255 | 256), 1, 3);
            out.println(each.name + " text " + hex);
            return;
        }
        Collection<?> items = subject instanceof Map ? ((Map<?, ?>) subject).values() : (Collection<?>) subject;
        out.println(each.name + " size " + items.size());
        int position = 0;
        for (Object item : items) {
            out.println(each.name + " item " + (each.how.equals("ordered") ? position++ + " " : "") + item);
        }
        if (!(subject instanceof Map)) return;
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) subject).entrySet()) {
            out.println(each.name + " entry " + entry.getKey() + " " + entry.getValue());
        }
    }
}
