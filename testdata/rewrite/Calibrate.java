import java.lang.reflect.*;
import java.util.TreeSet;

/** Lists the probes. With an argument, it also calls calibrate, while none of them is bound. */
public class Calibrate {
    public static void main(String[] args) throws Exception {
        Class<?> probes = Class.forName("java.lang.HprofProbe");
        TreeSet<String> lines = new TreeSet<>();
        for (Method method : probes.getMethods())
            if (method.getDeclaringClass() == probes) lines.add(method.toString().replace(" native", ""));
        lines.forEach(System.out::println);
        if (args.length == 0) return;
        Method calibrate = probes.getDeclaredMethod("calibrate", int.class, int.class);
        calibrate.setAccessible(true);
        calibrate.invoke(null, 7, 0);
        try {
            calibrate.invoke(null, 7, 1);
        } catch (InvocationTargetException e) {
            System.err.println(e.getCause());
        }
    }
}
