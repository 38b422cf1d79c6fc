import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;

/**
 * Plants a different number of MiB at each strength of reachability, and dumps the heap with its
 * garbage. Give it a young generation so large that nothing is collected first.
 *
 * <p>Usage: java -Xmn128m Reachability OUT.hprof
 */
public class Reachability {
    static class Load {
        final byte[] bytes;

        Load(int mebibytes) {
            bytes = new byte[mebibytes << 20];
        }
    }

    static final class Owner {
        final Load load = new Load(7);
    }

    static final class Garbage {}

    static final class Finalizable extends Load {
        Finalizable() {
            super(3);
        }

        @Override
        protected void finalize() {
            bytes[0] = 1; // the JVM ignores an empty finalizer
        }
    }

    static Owner owner;
    static Object[] references;

    public static void main(String[] args) throws Exception {
        HotSpotDiagnosticMXBean dumper =
                ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        System.gc();
        plant();
        dumper.dumpHeap(args[0], false);
    }

    static void plant() {
        owner = new Owner();
        Load softAndWeak = new Load(1);
        references = new Object[] {
            new SoftReference<>(owner.load), // the owner still retains it
            new WeakReference<>(softAndWeak), // the stronger path counts, so this is soft
            new SoftReference<>(softAndWeak),
            new SoftReference<>(new WeakReference<>(new Load(2))), // the weaker link counts
            new PhantomReference<>(new Load(4), new ReferenceQueue<>()),
        };
        new Finalizable();
        for (int i = 0; i < 5; i++) new Garbage();
    }
}
