import java.lang.reflect.*;
import java.nio.file.Paths;
import java.util.*;

/** Usage: MODES CLASSES. Runs the planted code with probes, and prints where their calls or its
 *  results are not as expected. The expectations are those for all modes together. */
public class Probed extends ClassLoader {
    static final String BASE = "enter <init>, constructed Base Base, exit <init>";
    static final Map<Integer, String> names = new HashMap<>();
    static final List<String> calls = new ArrayList<>();
    static Map<String, byte[]> classes = new TreeMap<>();
    static final Probed loader = new Probed();
    static String modes;
    static int checked;

    public static void main(String[] args) throws Exception {
        modes = args[0];
        Rewriter.read(Paths.get(args[1]), classes);
        classes.keySet().removeIf(name -> !name.startsWith("Planted") && !name.equals("Large"));
        Assembled.addAll(classes);
        classes = Rewriter.rewrite(classes, modes);
        for (String name : classes.keySet()) learnNames(Class.forName(name, true, loader));
        HprofProbe.listener = Probed::record;
        constructors();
        control();
        allocations();
        large();
        lines();
        System.out.println(checked + " checked");
    }

    static void constructors() throws Exception {
        String toBase = "enter <init>, delegate <init> Base, enter <init>, constructed Child Base, ";
        String back = "exit <init>, delegated <init>, constructed Child Child, ";
        expect("Planted.construct", 0, 0, toBase + back + "exit <init>, allocated Child");
        expect("Planted.construct", 1, null, "enter <init>, enter fail, unwind fail, unwind <init>");
        expect("Planted.construct", 2, null, toBase + "unwind <init>");
        expect("Planted.construct", 3, null, toBase + back + "unwind <init>");
        expect("Planted.chain", 1, 0, "enter <init>, allocated Object, delegate <init> Child, "
                + toBase + back + "exit <init>, delegated <init>, exit <init>, allocated Child");
        for (String type : new String[] {"TwoSupers49", "TwoSupers52"}) {
            for (int n = 0; n < 2; n++)
                expect(type + ".run", n, 0, (toBase + back + "exit <init>, allocated Child").replace("Child", type));
            expect(type + ".run", 2, null, toBase.replace("Child", type) + "unwind <init>");
        }
        expect("LosesThis.run", 0, 0, "enter <init>, constructed LosesThis Base, exit <init>, allocated LosesThis");
    }

    static void control() throws Exception {
        expect("Planted.spin", 3, "void", "");
        expect("Planted.switches", 1, 510, "");
        expect("Planted.switches", 6, -2, "");
        for (int padding = 0; padding < 4; padding++) {
            expect("Switch" + padding + ".run", 0, 10, "");
            expect("Switch" + padding + ".run", 500, 20, "");
            expect("Switch" + padding + ".run", 1, 30, "");
        }
        expect("Planted.cleanUp", 0, 20, "enter fail, unwind fail, allocated long[]");
        expect("Planted.cleanUp", 1, 10, "allocated long[]");
        expect("Planted.cleanUp", 2, null, "enter fail, unwind fail, allocated long[]");
        expect("Planted.locked", 1, 5, "allocated byte[]");
        expect("Planted.locked", 2, null, "enter fail, unwind fail");
        expect("Planted.locked", 3, 0, "allocated Object");
        expect("Subroutine.run", 5, 7, arrays(1));
    }

    static void allocations() throws Exception {
        String base = BASE + ", allocated Base";
        expect("Planted.nested", 0, 0, "allocated int[], " + base);
        expect("Planted.nested", 2, 0, "allocated StringBuilder, " + base);
        expect("Planted.arrays", 2, 0, "allocated String[], arrays int[][], arrays char[], "
                + "allocated int[], arrays byte[][], cloned byte[][], " + base
                + ", enter copy, cloned Base, exit copy");
        expect("Planted.lambdas", 0, 3, "allocated lambda");
        expect("Unusual.run", 0, 1, base + ", " + base + ", " + base);
    }

    static void large() throws Exception {
        expect("Large.forward", 0, 0, "");
        expect("Large.forward", 2, 2, arrays(8000));
        expect("Large.backward", 2, 0, arrays(8000));
        expect("Large.either", 0, 1, "");
        expect("Large.either", 1, 2, arrays(4000));
        expect("Large.manyLocals", 1, 301, arrays(1));
        expect("FarSubroutine.run", 5, 7, arrays(5000));
        calls.clear();
        compare("tooLarge", call("Large.tooLarge", 4), 4);
        compare("tooLarge", calls.size(), modes.contains("a") ? 0 : modes.contains("t") ? 2 : 0);
    }

    /** The line of each probe, counted from that of the method's return. */
    static void lines() throws Exception {
        List<Integer> lines = new ArrayList<>();
        HprofProbe.listener = (probe, arguments) -> lines.add(Arrays.stream(new Throwable().getStackTrace())
                .filter(frame -> frame.getMethodName().equals("lines")).findFirst().get().getLineNumber());
        int last = (Integer) call("Planted.lines", 1);
        lines.replaceAll(line -> line - last);
        if (modes.equals("tac")) compare("lines", lines, Arrays.asList(-2, -2, 0, 0));
    }

    static String arrays(int count) {
        return String.join(", ", Collections.nCopies(count, "allocated int[]"));
    }

    /** `inner` has the calls between the method's own. A null result stands for an exception. */
    static void expect(String method, int argument, Object result, String inner) throws Exception {
        String name = method.split("\\.")[1], label = method + "(" + argument + ")";
        List<String> expected = new ArrayList<>(Arrays.asList(inner.split(", ")));
        expected.add(0, "enter " + name);
        expected.add((result == null ? "unwind " : "exit ") + name);
        expected.removeIf(call -> call.isEmpty() || !modes.contains(modeOf(call)));
        calls.clear();
        compare(label, call(method, argument), result);
        compare(label, calls, expected);
    }

    static String modeOf(String call) {
        return call.startsWith("con") ? "c" : call.startsWith("a") || call.startsWith("cl") ? "a" : "t";
    }

    static void compare(String label, Object actual, Object expected) {
        checked++;
        if (!Objects.equals(actual, expected))
            System.out.println(label + " gave " + actual + "\n  and not " + expected);
    }

    static Object call(String name, int argument) throws Exception {
        String[] parts = name.split("\\.");
        Method method = loader.loadClass(parts[0]).getDeclaredMethod(parts[1], int.class);
        method.setAccessible(true);
        try {
            Object result = method.invoke(null, argument);
            return result == null ? "void" : result;
        } catch (InvocationTargetException e) {
            if (e.getCause().getClass() == RuntimeException.class) return null;
            throw e;
        }
    }

    static void record(String probe, Object[] arguments) {
        StringBuilder call = new StringBuilder(probe);
        for (Object argument : arguments) call.append(' ').append(describe(argument));
        calls.add(call.toString());
    }

    static String describe(Object argument) {
        if (argument instanceof Long)
            return (Long) argument % 0x100000001L == 0 ? names.get(((Long) argument).intValue()) : "?";
        if (argument instanceof Integer) return names.get(argument);
        return argument.getClass().isSynthetic() ? "lambda" : argument.getClass().getSimpleName();
    }

    /** By the numbers that the driver gives them. */
    static void learnNames(Class<?> type) {
        names.put(type.getName().hashCode() & Integer.MAX_VALUE, type.getSimpleName());
        names.put("<init>".hashCode() & Integer.MAX_VALUE, "<init>");
        for (Method method : type.getDeclaredMethods())
            names.put(method.getName().hashCode() & Integer.MAX_VALUE, method.getName());
    }

    Probed() { super(null); }

    @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = classes.get(name);
        if (bytes == null) throw new ClassNotFoundException(name);
        return defineClass(name, bytes, 0, bytes.length);
    }
}
