import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Runs Chains while classes are unloaded and redefined, code is thrown away and threads come and go.
 * It prints how many results it has checked, or ends with status 1. Its own -javaagent.
 * Usage: Soak SECONDS
 */
public class Soak {
    static final int DEPTH = 12;
    static final Map<String, Long> EXPECTED = new HashMap<>();
    static final AtomicLong CHECKED = new AtomicLong();
    static Instrumentation jvm;
    static volatile boolean isOver;

    interface Chore {
        void run() throws Throwable;
    }

    public static void premain(String options, Instrumentation given) {
        jvm = given;
    }

    static String anyPart() {
        return Chains.PARTS[ThreadLocalRandom.current().nextInt(Chains.PARTS.length)];
    }

    static void check(String part, long result) {
        if (result != EXPECTED.get(part)) throw new AssertionError(part + " gave " + result);
        CHECKED.incrementAndGet();
    }

    static void work(int times, boolean parks) throws Throwable {
        Chains chains = new Chains();
        for (int i = 0; i < times && !isOver; i++) {
            String part = anyPart();
            check(part, chains.enter(part, DEPTH, parks));
        }
    }

    /** A copy of Chains is interpreted, compiled, and then unloaded with its code. */
    static void runGuest() throws Exception {
        URL[] path = {Soak.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            Object guest = loader.loadClass("Chains").getConstructor().newInstance();
            for (int i = 0; i < 60 && !isOver; i++) {
                String part = anyPart();
                Object result = guest.getClass().getMethod("enter", String.class, int.class, boolean.class)
                        .invoke(guest, part, DEPTH, false);
                check(part, (Long) result);
            }
        }
    }

    /** That deoptimises every frame of the class, on all stacks. */
    static void redefine() throws Exception {
        Thread.sleep(700);
        byte[] code = Files.readAllBytes(Paths.get(Soak.class.getResource("Chains.class").toURI()));
        jvm.redefineClasses(new ClassDefinition(Chains.class, code));
    }

    static void collect() throws Exception {
        Thread.sleep(400);
        System.gc();
    }

    static int overflow(int depth) {
        return overflow(depth + 1) + 1;
    }

    static void fillStack() throws Exception {
        Thread.sleep(200);
        try {
            overflow(0);
        } catch (StackOverflowError expected) {
            CHECKED.incrementAndGet();
        }
    }

    static Thread start(String name, Chore chore) throws Exception {
        return Threads.start(name, () -> {
            try {
                chore.run();
            } catch (Throwable failure) {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        });
    }

    static Thread repeat(String name, Chore chore) throws Exception {
        return start(name, () -> {
            while (!isOver) chore.run();
        });
    }

    public static void main(String[] args) throws Throwable {
        for (String part : Chains.PARTS) EXPECTED.put(part, new Chains().enter(part, DEPTH, false));
        List<Thread> threads = new ArrayList<>();
        threads.add(repeat("steady", () -> work(1000, false)));
        threads.add(repeat("starter", () -> start("brief", () -> work(10, false)).join()));
        threads.add(repeat("loader", Soak::runGuest));
        threads.add(repeat("redefiner", Soak::redefine));
        threads.add(repeat("collector", Soak::collect));
        threads.add(repeat("diver", Soak::fillStack));
        if (Threads.canBeVirtual()) {
            for (int i = 0; i < 8; i++) threads.add(repeat("host", () -> start("virtual", () -> work(50, true)).join()));
        }
        Thread.sleep(Long.parseLong(args[0]) * 1000);
        isOver = true;
        for (Thread thread : threads) thread.join();
        System.out.println(CHECKED);
    }
}
