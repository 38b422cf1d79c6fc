import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Builds a heap with very many of one thing, and dumps it. Usage: Shapes SHAPE COUNT FILE */
public class Shapes {
    static final List<Object> ALL = new ArrayList<>();
    static final Random RANDOM = new Random(1);
    static volatile Object last;

    static class Link {
        Link next, other;
        Object value;

        Link(Link next, Object value) {
            this.next = next;
            this.value = value;
        }
    }

    static class Stuck {
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            parkForever(this);
        }
    }

    /** Defines classes that have a constructor and public fields f0, f1 and so on. */
    static class Definer extends ClassLoader {
        Class<?> define(String name, int fields) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            out.writeInt(0xCAFEBABE);
            writeShorts(out, 0, 49, 11 + fields);
            for (String text : new String[] {name, "java/lang/Object", "Ljava/lang/Object;", "<init>", "()V", "Code"})
                writeText(out, text);
            out.write(new byte[] {7, 0, 1, 7, 0, 2, 12, 0, 4, 0, 5, 10, 0, 8, 0, 9}); // constants 7 to 10
            for (int i = 0; i < fields; i++) writeText(out, "f" + i);
            writeShorts(out, 0x21, 7, 8, 0, fields);
            for (int i = 0; i < fields; i++) writeShorts(out, 1, 11 + i, 3, 0);
            writeShorts(out, 1, 1, 4, 5, 1, 6, 0, 17, 1, 1, 0, 5);
            out.write(new byte[] {0x2A, (byte) 0xB7, 0, 10, (byte) 0xB1}); // super(); return
            writeShorts(out, 0, 0, 0);
            return defineClass(null, bytes.toByteArray(), 0, bytes.size());
        }

        Object make(String name, Object... values) throws Exception {
            Class<?> made = define(name, values.length);
            Object object = made.getConstructor().newInstance();
            for (int i = 0; i < values.length; i++) made.getField("f" + i).set(object, values[i]);
            return object;
        }

        static void writeShorts(DataOutputStream out, int... values) throws IOException {
            for (int value : values) out.writeShort(value);
        }

        static void writeText(DataOutputStream out, String text) throws IOException {
            out.write(1);
            out.writeUTF(text);
        }
    }

    static void parkForever(Object blocker) {
        while (true) LockSupport.park(blocker);
    }

    static void descend(int depth, CountDownLatch arrived) {
        Object local = new int[2];
        if (depth > 0) descend(depth - 1, arrived);
        arrived.countDown();
        parkForever(local);
    }

    static ThreadLocal<Object> localWith(Object value) {
        ThreadLocal<Object> local = new ThreadLocal<>();
        local.set(value);
        return local;
    }

    static void startThreads(int count, boolean virtual) throws Exception {
        CountDownLatch arrived = new CountDownLatch(count);
        ThreadLocal<Object> local = new ThreadLocal<>();
        ALL.add(local);
        for (int i = 0; i < count; i++) {
            int depth = virtual ? i % 8 : 5 + i % 30;
            Runnable task = () -> {
                local.set(new int[2]);
                descend(depth, arrived);
            };
            if (virtual) ALL.add(Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task));
            else new Thread(null, task, "worker-" + i, 1 << 17).start();
        }
        arrived.await();
    }

    interface Step {
        Object next(int index, Object before) throws Exception;
    }

    /** Keeps every result, or only the last. */
    static void repeat(int count, boolean keepsAll, Step step) throws Exception {
        for (int i = 0; i < count; i++) {
            last = step.next(i, last);
            if (keepsAll) ALL.add(last);
        }
    }

    static void build(String shape, int count) throws Exception {
        Definer definer = new Definer();
        Map<Object, Object> recent = new LinkedHashMap<>(16, 0.75f, true), weak = new WeakHashMap<>();
        Queue<Object> linked = new LinkedList<>(), concurrent = new ConcurrentLinkedQueue<>();
        ExecutorService pool = Executors.newFixedThreadPool(2);
        Collections.addAll(ALL, definer, recent, weak, linked, concurrent, pool);
        switch (shape) {
            case "list": repeat(count, false, (i, before) -> new Link((Link) before, "v" + i % 100)); break;
            case "array": repeat(count, true, (i, before) -> new Link(null, null)); break;
            case "dll": repeat(count, false, (i, before) -> linked.add(new ArrayList<>())); break;
            case "lru":
                repeat(count, false, (i, before) -> recent.put(i, new byte[8]));
                repeat(count, false, (i, before) -> recent.get(RANDOM.nextInt(count)));
                break;
            case "tree":
                repeat(count, false, (i, before) -> {
                    Link leaf = new Link(null, null), fork = new Link(leaf, null);
                    if (RANDOM.nextBoolean()) fork.other = (Link) before;
                    else fork.value = before;
                    return fork;
                });
                break;
            case "graph":
                Link[] links = new Link[count];
                Arrays.setAll(links, i -> new Link(null, new Link[30]));
                for (Link link : links) Arrays.setAll((Link[]) link.value, i -> links[RANDOM.nextInt(count)]);
                last = links[0];
                break;
            case "classes": repeat(count, false, (i, before) -> definer.define("app/C" + i, 1)); break;
            case "loaders": repeat(count, true, (i, before) -> new Definer().make("app/Plugin", i)); break;
            case "loaderchain": repeat(count, false, (i, before) -> new Definer().make("app/Plugin", before)); break;
            case "owners":
                repeat(count, true, (i, before) -> definer.make("app/Owner" + i, new ArrayList<>(10),
                        new String("twice".toCharArray()), 1000L + i, ByteBuffer.allocateDirect(8), localWith(new int[2])));
                break;
            case "threads": startThreads(count, false); break;
            case "vthreads": startThreads(count, true); break;
            case "weak":
                repeat(count, true, (i, before) -> new Link(null, null));
                for (Object key : ALL.subList(6, ALL.size())) weak.put(key, new SoftReference<>(new int[2]));
                break;
            case "final":
                repeat(count, false, (i, before) -> new Stuck());
                System.gc();
                break;
            case "tlocals": repeat(count, true, (i, before) -> i % 2 == 0 ? localWith(new int[2]) : localWith(new int[2]).get()); break;
            case "tlchain": repeat(count, false, (i, before) -> new Link((Link) before, localWith(new int[2]))); break;
            case "tlqueue": repeat(count, false, (i, before) -> concurrent.add(localWith(new int[2]))); break;
            case "tlvalues":
                repeat(count, false, (i, before) -> {
                    Link link = new Link((Link) before, null);
                    ALL.add(localWith(link));
                    return link;
                });
                break;
            case "ring":
                Link head = new Link(null, "shared");
                repeat(count, false, (i, before) -> {
                    Link link = new Link((Link) before, "shared");
                    link.other = head;
                    return head.next = link;
                });
                last = head;
                break;
            case "locks":
                repeat(count, false, (i, before) -> {
                    Lock own = new ReentrantLock();
                    CountDownLatch taken = new CountDownLatch(1);
                    new Thread(null, () -> {
                        own.lock();
                        taken.countDown();
                        if (before != null) ((Lock) before).lock();
                        parkForever(own);
                    }, "worker-" + i, 1 << 17).start();
                    taken.await();
                    return own;
                });
                break;
            case "direct": repeat(count, true, (i, before) -> i % 5 == 4 ? ((ByteBuffer) before).slice() : ByteBuffer.allocateDirect(16)); break;
            case "directq": repeat(count, false, (i, before) -> concurrent.add(ByteBuffer.allocateDirect(16))); break;
            case "queue":
                repeat(count, false, (i, before) -> {
                    Link link = new Link(null, null);
                    return pool.submit(() -> parkForever(link));
                });
                break;
            case "pool":
                ExecutorService wide = Executors.newFixedThreadPool(count, task -> new Thread(null, task, "worker", 1 << 17));
                ALL.add(wide);
                repeat(count, false, (i, before) -> wide.submit(() -> i));
                break;
            case "pools":
                repeat(count, true, (i, before) -> {
                    ThreadPoolExecutor idle = new ThreadPoolExecutor(0, 1, 1, TimeUnit.DAYS, new LinkedBlockingQueue<>());
                    for (int task = 0; task < 12; task++) idle.getQueue().add(new FutureTask<>(() -> 1));
                    return idle;
                });
                break;
            case "futures":
                ALL.add(last = new CompletableFuture<>());
                repeat(count, false, (i, before) -> ((CompletableFuture<?>) before).thenApply(value -> i));
                break;
            default: throw new IllegalArgumentException(shape);
        }
    }

    public static void main(String[] args) throws Exception {
        build(args[0], Integer.parseInt(args[1]));
        Thread.sleep(300); // for the threads to park
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[2], true);
        Runtime.getRuntime().halt(0);
    }
}
