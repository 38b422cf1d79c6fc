import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import java.security.MessageDigest;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * Spends its time where stacks are hard to walk. Each line that calls a method of this file names
 * it, so a stack can be checked against the source. Usage: Chains MILLISECONDS [PART...]
 */
public class Chains {
    static final String[] PARTS = {
        "tiny", "tables", "arguments", "copy", "digest", "math", "exceptions", "allocate", "types", "indirect", "zip"
    };

    interface Shape {
        int sides(int x);
    }

    abstract static class Solid implements Shape {
        abstract int faces(int x);
    }

    static class Cube extends Solid implements Cloneable {
        public int sides(int x) { return x + 4; }
        int faces(int x) { return x + 6; }
    }

    static class Prism extends Solid {
        public int sides(int x) { return x + 3; }
        int faces(int x) { return x + 5; }
    }

    static class Cone extends Solid implements Cloneable {
        public int sides(int x) { return x + 1; }
        int faces(int x) { return x + 2; }
    }

    static class Signal extends RuntimeException {
        Signal() { super(null, null, false, false); }
    }

    final Solid[] solids = {new Cube(), new Prism(), new Cone()};
    final Shape[] shapes = solids;
    final byte[] bytes = new byte[1 << 15], copied = new byte[1 << 15];
    final Object[] objects = new Object[1 << 10];
    final MethodHandle handle;
    final Method reflected;
    volatile Object sink;

    public Chains() throws Exception {
        handle = MethodHandles.lookup().findStatic(Chains.class, "even", MethodType.methodType(int.class, int.class));
        reflected = Chains.class.getDeclaredMethod("odd", int.class);
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (i * i >> 7);
    }

    static int even(int n) {
        return n < 2 ? n : odd(n - 1) + odd(n - 2);
    }

    static int odd(int n) {
        return n < 2 ? n : even(n - 1) + even(n - 2);
    }

    long tiny() {
        return even(21);
    }

    long tables() {
        int x = 0;
        for (int i = 0; i < 10000; i++) {
            x = shapes[i % 3].sides(x);
            x = solids[i % 3].faces(x);
        }
        return x;
    }

    static long wide(long a, long b, long c, long d, long e, long f, long g, long h, int n) {
        return n == 0 ? a : narrow(a + b + c + d + e + f + g + h, n - 1) + 1;
    }

    static long narrow(long a, int n) {
        return wide(a, 1, 2, 3, 4, 5, 6, 7, n) + 1;
    }

    long arguments() {
        long x = 0;
        for (int i = 0; i < 1000; i++) x = narrow(x, 8);
        return x;
    }

    long copy() {
        for (int i = 0; i < 200; i++) {
            System.arraycopy(bytes, i, copied, 0, bytes.length - i); // in a stub
        }
        System.arraycopy(objects, 0, objects, 1, objects.length - 1);
        return copied[9];
    }

    long digest() throws Exception {
        CRC32 crc = new CRC32();
        for (int i = 0; i < 20; i++) crc.update(bytes, 0, bytes.length);
        return crc.getValue() + MessageDigest.getInstance("SHA-256").digest(bytes)[0];
    }

    long math() {
        double x = 0;
        for (int i = 1; i < 2000; i++) x += Math.pow(i, 1.01) + Math.sin(i) + Math.log(i) % 3 + (System.nanoTime() & 0);
        return (long) x;
    }

    static int raise(int n, Signal signal) {
        if (n == 0) throw signal;
        return pass(n - 1, signal) + 1;
    }

    static synchronized int pass(int n, Signal signal) {
        return raise(n, signal) + 1;
    }

    long exceptions() {
        int caught = 0;
        for (int i = 0; i < 30; i++) {
            try {
                raise(i % 6, new Signal());
            } catch (Signal expected) {
                caught++;
            }
        }
        return caught + Math.min(1, new Throwable().getStackTrace().length);
    }

    long allocate() {
        for (int i = 0; i < 100; i++) {
            objects[i] = new int[4][i];
            sink = new long[20 * i];
            sink = System.identityHashCode(objects[i]);
        }
        return 1;
    }

    long types() {
        int count = 0;
        for (int i = 0; i < 10000; i++) {
            Object solid = solids[i % 3];
            if (solid instanceof Cloneable) count++;
            if (solid instanceof Comparable) count++;
            if (solid instanceof Shape) count++;
        }
        return count;
    }

    long indirect() throws Throwable {
        long x = 0;
        for (int i = 0; i < 1000; i++) {
            x += (int) handle.invokeExact(i % 4); // even(
            x += (Integer) reflected.invoke(null, i % 4); // odd(
        }
        return x;
    }

    long zip() {
        Deflater deflater = new Deflater();
        deflater.setInput(bytes, 0, 4096);
        deflater.finish();
        int length = deflater.deflate(copied);
        deflater.end();
        return length;
    }

    long part(String name) throws Throwable {
        switch (name) {
            case "tiny": return tiny();
            case "tables": return tables();
            case "arguments": return arguments();
            case "copy": return copy();
            case "digest": return digest();
            case "math": return math();
            case "exceptions": return exceptions();
            case "allocate": return allocate();
            case "types": return types();
            case "indirect": return indirect();
            default: return zip();
        }
    }

    /** A virtual thread that parks here leaves these frames in the heap. */
    long descend(int depth, String name, boolean parks) throws Throwable {
        if (depth > 0) return climb(1, 2, 3, 4, 5, 6, depth - 1, name, parks);
        if (parks) LockSupport.parkNanos(1000);
        return part(name);
    }

    long climb(long a, long b, long c, long d, long e, long f, int depth, String name, boolean parks) throws Throwable {
        return descend(depth, name, parks) + a + b + c + d + e + f;
    }

    /** Always gives the same for a part and a depth. */
    public long enter(String name, int depth, boolean parks) throws Throwable {
        return descend(depth, name, parks);
    }

    /** Prints the CPU time that each part really took. Rounds grow until reading the clock costs next to nothing. */
    public static void main(String[] args) throws Throwable {
        String[] parts = args.length > 1 ? java.util.Arrays.copyOfRange(args, 1, args.length) : PARTS;
        long wanted = Long.parseLong(args[0]) * 1000000;
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        Chains chains = new Chains();
        for (String name : parts) {
            long start = clock.getCurrentThreadCpuTime(), spent = 0;
            for (int calls = 1; spent < wanted; ) {
                for (int i = 0; i < calls; i++) chains.enter(name, 2, false);
                long before = spent;
                spent = clock.getCurrentThreadCpuTime() - start;
                if (spent - before < 5000000) calls *= 2;
            }
            System.out.printf("took %s %d%n", name, spent / 1000000);
        }
    }
}
