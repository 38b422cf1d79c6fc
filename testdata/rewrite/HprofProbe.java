package java.lang;

import java.util.function.BiConsumer;

/** Stands in for the agent's probes. Without a listener, the JDK's own classes can call it from
 *  the JVM's first instruction. A token is its method's number in both halves. */
public final class HprofProbe {
    public static BiConsumer<String, Object[]> listener;
    public static long calls;

    public static long enter(int method) {
        long token = method * 0x100000001L;
        calls++;
        if (listener != null) tell("enter", token);
        return token;
    }

    public static void exit(long token) { if (listener != null) tell("exit", token); }
    public static void unwind(long token) { if (listener != null) tell("unwind", token); }
    public static void delegate(long token, int type) { if (listener != null) tell("delegate", token, type); }
    public static void delegated(long token) { if (listener != null) tell("delegated", token); }
    public static void allocated(Object object) { if (listener != null) tell("allocated", object); }
    public static void allocatedArrays(Object array) { if (listener != null) tell("arrays", array); }
    public static void cloned(Object object) { if (listener != null) tell("cloned", object); }
    public static void constructed(Object object, int type) { if (listener != null) tell("constructed", object, type); }
    public static long parking(Object lock) { return 0; }
    public static void parked(long token) {}

    private static void tell(String probe, Object... arguments) {
        listener.accept(probe, arguments);
    }
}
