import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;

/**
 * Holds objects whose true sizes are easy to get wrong, to compare with the JVM's class histogram.
 * Every nested class gets instances: the first one, the second two, and so on up to five.
 */
public class Layouts {
    static class Empty {}
    static class StillEmpty extends Empty {}
    static class OneByte { byte a; }
    static class OneInt { int a; }
    static class OneLong { long a; }
    static class OneReference { Object a; }
    static class LongAndByte { long a; byte b; }
    static class LongAndReference { long a; Object b; }
    static class LongAndShorts { long a; short b, c, d; }
    static class EveryType {
        boolean a; byte b; char c; short d; int e; float f; long g; double h; Object i;
    }
    static class WithStatics { static long a, b; static Object c; int d; }

    // A superclass leaves holes, which only JDK 15 and later fill.
    static class IntAfterLong extends OneLong { int b; }
    static class ReferenceAfterLong extends OneLong { Object b; }
    static class LongAfterInt extends OneInt { long b; }
    static class TwoBytes extends OneByte { byte b; }
    static class ThreeBytes extends TwoBytes { byte c; }
    static class FourBytes extends ThreeBytes { byte d; }
    static class LongAfterBytes extends ThreeBytes { long d; }
    static class ShortAfterBoth extends LongAfterBytes { short e; }
    static class MixedAfterAll extends ShortAfterBoth { Object f; double g; boolean h; }
    static class SameFieldName extends EveryType { long a; Object i; }

    // The JVM adds fields or padding to these superclasses, and a dump shows neither.
    static class PlainThread extends Thread {}
    static class ThreadWithByte extends Thread { byte a; }
    static class ThreadWithInt extends Thread { int a; }
    static class ThreadWithMore extends ThreadWithByte { long b; Object c; }
    static class PlainLoader extends ClassLoader {}
    static class LoaderWithInt extends ClassLoader { int a; }
    static class LoaderWithMore extends LoaderWithInt { long b; Object c; byte d; }
    static class Pool extends ForkJoinPool { int a; }
    static class Worker extends ForkJoinWorkerThread {
        long a;
        Worker() { super(new Pool()); }
    }
    static class Fault extends InternalError { byte a; }

    static class Table extends HashMap<Object, Object> { boolean a; }
    static class Weak extends WeakReference<Object> {
        int a;
        Weak() { super(KEPT); }
    }

    static final Class<?>[] ELEMENT_TYPES = {
        boolean.class, byte.class, char.class, short.class, int.class, float.class, long.class,
        double.class, Object.class, Empty.class, int[].class, Empty[][].class
    };
    static final int[] LONG_LENGTHS = {255, 256, 257, 1000, 4099, 70001};
    static final List<Object> KEPT = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        int number = 0;
        for (Class<?> type : Layouts.class.getDeclaredClasses()) {
            for (int i = number++ % 5; i >= 0; i--) {
                KEPT.add(type.getDeclaredConstructor().newInstance());
            }
        }
        for (Class<?> type : ELEMENT_TYPES) {
            for (int length = 0; length <= 33; length++) KEPT.add(Array.newInstance(type, length));
            for (int length : LONG_LENGTHS) KEPT.add(Array.newInstance(type, length));
        }
        Idle.untilEndOfInput();
    }
}
