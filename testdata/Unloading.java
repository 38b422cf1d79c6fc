import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** Runs a class in each of COUNT loaders, and then has them all unloaded. */
public class Unloading {
    public static final class Guest implements Runnable {
        static Object sink;

        @Override
        public void run() {
            long x = 1;
            for (int i = 0; i < 200000; i++) x = (x ^ x >>> 29) * 31 + i;
            sink = new long[1000 + (int) (x & 1)];
        }
    }

    static ClassLoader runGuest() throws Exception {
        URL[] path = {Unloading.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            ((Runnable) loader.loadClass("Unloading$Guest").getConstructor().newInstance()).run();
            return loader;
        }
    }

    public static void main(String[] args) throws Exception {
        List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
        for (int i = Integer.parseInt(args[0]); i > 0; i--) loaders.add(new WeakReference<>(runGuest()));
        for (WeakReference<ClassLoader> loader : loaders) {
            while (loader.get() != null) System.gc();
        }
        System.gc();
    }
}
