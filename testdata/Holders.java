import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.File;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.*;
import java.util.concurrent.*;

/**
 * Plants memory in thread-locals, frames, executors' queues, native buffers and wasteful fields.
 * Usage: Holders FILE. The dump includes garbage, so the young generation must be large enough that
 * no collection runs.
 */
public final class Holders {
    static final int KIB = 1024, MIB = 1024 * KIB, CLERKS = 6, ROWS = 1000;
    static final CountDownLatch NEVER = new CountDownLatch(1);
    static final List<Thread> THREADS = new CopyOnWriteArrayList<>();

    static void block() {
        try {
            NEVER.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static Thread newThread(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        THREADS.add(thread);
        return thread;
    }

    static final class Clerk implements Runnable {
        static final ThreadLocal<byte[]> SCRATCH = new ThreadLocal<>();
        static final ThreadLocal<long[]> SHARED = new ThreadLocal<>();
        static final long[] TABLE = new long[KIB];
        static final Formats FORMATS = new Formats();
        final int number;

        Clerk(int number) {
            this.number = number;
        }

        @Override
        public void run() {
            SCRATCH.set(new byte[number * 100 * KIB]);
            SHARED.set(TABLE);
            FORMATS.perThread.set(new char[KIB]);
            if (number <= 2) forget();
            block();
        }

        static void forget() {
            new ThreadLocal<short[]>().set(new short[100 * KIB]);
        }
    }

    static final class Formats {
        final ThreadLocal<char[]> perThread = new ThreadLocal<>();
    }

    static int hoard() {
        int[] ledger = new int[MIB / 2];
        block();
        return ledger.length;
    }

    static final class Stuck implements Runnable {
        @Override
        public void run() {
            block();
        }
    }

    static final class Mail implements Runnable {
        final byte[] body = new byte[KIB];

        @Override
        public void run() {}
    }

    static final class Quote implements Callable<String> {
        @Override
        public String call() {
            return "";
        }
    }

    static final class Pools {
        static final ExecutorService UNBOUNDED = Executors.newFixedThreadPool(3, named("unbounded"));
        static final ExecutorService BOUNDED =
                new ThreadPoolExecutor(
                        2, 2, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(8), named("bounded"));
        static final ExecutorService SINGLE = Executors.newSingleThreadExecutor(named("single"));
        static final ScheduledExecutorService TIMEOUTS =
                Executors.newScheduledThreadPool(1, named("timeouts"));
        static final ForkJoinPool FORKS = new ForkJoinPool(1);
        static final ExecutorService IDLE = Executors.newFixedThreadPool(2, named("idle"));
        static final ScheduledExecutorService CALM =
                Executors.newScheduledThreadPool(1, named("calm"));

        static ThreadFactory named(String name) {
            return task -> newThread(name, task);
        }

        static void plant() throws Exception {
            for (int i = 0; i < 3; i++) UNBOUNDED.execute(new Stuck());
            for (int i = 0; i < 300; i++) UNBOUNDED.submit(new Mail());
            for (int i = 0; i < 200; i++) UNBOUNDED.submit(new Quote());

            for (int i = 0; i < 2; i++) BOUNDED.execute(new Stuck());
            for (int i = 0; i < 8; i++) BOUNDED.execute(new Mail());

            SINGLE.execute(new Stuck());
            CompletionService<String> service = new ExecutorCompletionService<>(SINGLE);
            for (int i = 0; i < 20; i++) service.submit(new Mail(), "");
            for (int i = 0; i < 20; i++) CompletableFuture.runAsync(new Mail(), SINGLE);

            for (int i = 0; i < 1500; i++) {
                Future<?> timeout = TIMEOUTS.schedule(new Quote(), 1, TimeUnit.DAYS);
                if (i < 900) timeout.cancel(false);
            }

            CountDownLatch started = new CountDownLatch(1);
            FORKS.execute(
                    () -> {
                        THREADS.add(Thread.currentThread());
                        started.countDown();
                        block();
                    });
            started.await();
            for (int i = 0; i < 30; i++) FORKS.execute(new Mail());

            for (int i = 0; i < 50; i++) IDLE.submit(new Quote()).get();
            for (int i = 0; i < 50; i++) CALM.schedule(new Quote(), 1, TimeUnit.DAYS);
        }
    }

    static final class Buffers {
        static final List<ByteBuffer> POOL = new ArrayList<>();
        static final List<ByteBuffer> VIEWS = new ArrayList<>();
        static ByteBuffer sliver, index, indexPage;

        static void plant() throws Exception {
            for (int i = 0; i < 4; i++) {
                ByteBuffer whole = ByteBuffer.allocateDirect(MIB);
                POOL.add(whole);
                VIEWS.add(whole.duplicate());
                VIEWS.add(part(whole).asReadOnlyBuffer());
            }
            sliver = part(ByteBuffer.allocateDirect(3 * MIB));
            File file = new File("mapped");
            try (RandomAccessFile open = new RandomAccessFile(file, "rw")) {
                index = open.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 5 * MIB);
                indexPage = part(index);
                open.getChannel().map(FileChannel.MapMode.READ_ONLY, 0, MIB);
            }
            for (int i = 0; i < 3; i++) part(ByteBuffer.allocateDirect(2 * MIB));
        }

        static ByteBuffer part(ByteBuffer whole) {
            ByteBuffer copy = whole.duplicate();
            copy.position(KIB).limit(2 * KIB);
            return copy.slice();
        }
    }

    static final class Row {
        static final List<Row> ALL = new ArrayList<>(ROWS);
        static final String CITY = "Llanfairpwllgwyn";

        final String country = new String("Ελληνική".toCharArray()); // 16 bytes on every JDK
        final String city = new String(CITY); // shares its array
        final int[] flags = {20, 30, 50, 70};
        final List<String> notes = new ArrayList<>();
        final Set<String> cleared = new HashSet<>();
        final List<String> tags = new ArrayList<>(100);
        final List<String> tagsView = Collections.unmodifiableList(tags);
        final List<String> guarded = Collections.synchronizedList(new ArrayList<>(100));
        final Map<String, String> options = new HashMap<>(64);
        final Long stamp;

        // None of these is waste.
        final String name;
        final List<String> full = new ArrayList<>(2);
        final Map<String, String> fullMap = new HashMap<>(2);
        final Set<String> keys = Collections.unmodifiableSet(fullMap.keySet());
        final Queue<String> bounded = new ArrayBlockingQueue<>(20);
        final Integer small = 7;

        Row(int number) {
            name = "row " + number;
            stamp = 1000000L + number;
            cleared.add(name);
            cleared.clear();
            tags.add(name);
            options.put(name, name);
            fullMap.put(name, name);
            bounded.add(name);
            Collections.addAll(full, name, name);
            Collections.addAll(guarded, name, name, name, name);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 1; i <= CLERKS; i++) newThread("clerk-" + i, new Clerk(i)).start();
        newThread("hoarder", Holders::hoard).start();
        Pools.plant();
        for (int i = 0; i < ROWS; i++) Row.ALL.add(new Row(i));
        Buffers.plant();
        for (Thread thread : THREADS) while (!isParked(thread)) Thread.sleep(5);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], false);
    }

    /** A thread's state alone would also tell of a passing wait for a lock or a class. */
    static boolean isParked(Thread thread) {
        String stack = Arrays.toString(thread.getStackTrace());
        return thread.getState().name().endsWith("WAITING")
                && (stack.contains("Holders.block") || stack.contains("Queue.take"));
    }
}
