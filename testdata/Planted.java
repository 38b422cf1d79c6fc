import java.lang.reflect.Array;
import java.util.*;
import java.util.function.*;

/** Allocates a known number of objects in every way there is, and keeps those of each tenth round. */
public class Planted {
    static final List<Object> kept = new ArrayList<>();
    static volatile Object sink;

    static class Plain { long value; }
    static class Local { long value; }
    static class Referenced {}
    static class Reflected {}
    static class Failing { Failing() { throw new IllegalStateException(); } }
    static class Parent {}

    static class Child extends Parent {
        Child() { this(1); }
        Child(int unused) {}
    }

    static class Tree {
        Tree twig;
        Tree() {}
        Tree(int unused) { twig = new Tree(); } // twig
    }

    static class Twin implements Cloneable {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static class LaterTwin extends Twin {
        @Override protected Object clone() throws CloneNotSupportedException { return super.clone(); }
    }

    static final Twin TWIN = new Twin(), LATER_TWIN = new LaterTwin();
    static final short[] SHORTS = new short[4];
    static final Supplier<Object> REFERENCE = Referenced::new;

    static Object plain() { return new Plain(); } // plain
    static Object child() { return new Child(); } // child
    static Object tree() { return new Tree(1); }
    static Object ofJdk() { return new StringBuilder(); }
    static Object longs() { return new long[10]; } // longs
    static Object references() { return new Plain[3]; }
    static Object grid() { return new double[2][5]; }
    static Object shorts() { return SHORTS.clone(); }
    static Object floats() { return Array.newInstance(float.class, 6); }
    static Object lambda(int captured) { return (IntSupplier) () -> captured; }

    static long local(long value) {
        Local local = new Local();
        local.value = value;
        return local.value;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0, rounds = Integer.parseInt(args[0]); i < rounds; i++) {
            Object[] round = {
                plain(), child(), tree(), ofJdk(), longs(), references(), grid(), shorts(), floats(),
                lambda(i), TWIN.copy(), LATER_TWIN.copy(), REFERENCE.get(),
                Reflected.class.getDeclaredConstructor().newInstance(),
            };
            local(i);
            if (i % 10 == 0) kept.add(round);
            try {
                if (i % 100 == 0) sink = new Failing();
            } catch (IllegalStateException expected) {
                sink = null;
            }
        }
    }
}
