import java.lang.reflect.Array;
import java.util.function.IntSupplier;

/** Code that is hard to rewrite. Probed.java says what each method's probes must report. */
public class Planted {
    static final RuntimeException FAILURE = new RuntimeException();
    static Object sink;

    static class Base implements Cloneable {
        Base(int failAt) { if (failAt == 2) throw FAILURE; }
        Base(Object first, long second, Object third) {}
        Object copy() throws Exception { return clone(); }
    }

    static class Child extends Base {
        Child(int failAt) {
            super(failAt == 1 ? fail() : failAt);
            if (failAt == 3) throw FAILURE;
        }

        Child(boolean flag) { this(flag ? new Object() : null); }
        Child(Object held) { super(held, 1, null); }
    }

    static int fail() { throw FAILURE; }
    static int construct(int failAt) { sink = new Child(failAt); return 0; }
    static int chain(int flag) { sink = new Child(flag != 0); return 0; }

    static int nested(int n) {
        sink = new Base(n > 0 ? new StringBuilder(n > 1 ? "a" : "b") : null, n, n > 0 ? null : new int[1]);
        return 0;
    }

    /** The loop starts at offset 0, and ends by a branch to the return. */
    static void spin(int n) { while (n > 0) n--; }

    /** Assembled.java has switches at every padding. */
    static int switches(int n) {
        int sum = 0;
        switch (n) { case 0: sum += 1; case 1: sum += 2; case 2: sum += 4; }
        switch (n) { case -9: sum += 1; case 1: sum += 8; case 900: sum += 16; }
        if (n == 7) return -1;
        n++;
        switch (n) { case 1: sum += 1; case 2: sum += 32; case 3: sum += 64; }
        if (n == 7) return -2;
        switch (n) { case -9: sum += 1; case 2: sum += 128; case 900: sum += 256; }
        return sum;
    }

    static int cleanUp(int n) {
        try {
            if (n == 1) return 10;
            fail();
        } catch (RuntimeException e) {
            if (n == 2) throw e;
        } finally {
            sink = new long[0];
        }
        return 20;
    }

    static int locked(int n) {
        synchronized (FAILURE) {
            synchronized (Planted.class) {
                if (n == 1) return new byte[5].length;
                if (n == 2) fail();
            }
            for (int i = 0; i < n; i++)
                synchronized (new Object()) { if (i == 0) break; }
        }
        return 0;
    }

    static int arrays(int n) throws Exception {
        sink = new String[n];
        sink = new int[n][n];
        sink = Array.newInstance(char.class, n);
        sink = Array.newInstance(byte.class, n, n);
        sink = ((byte[][]) sink).clone();
        sink = new Base(0).copy();
        return 0;
    }

    static int lambdas(int n) {
        IntSupplier constant = Thread::activeCount, capturing = "abc"::length;
        return capturing.getAsInt();
    }

    static int lines(int n) {
        sink = new int[
                n];
        return new Throwable().getStackTrace()[0].getLineNumber();
    }
}
