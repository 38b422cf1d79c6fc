import com.sun.management.HotSpotDiagnosticMXBean;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetric;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.internal.PlatformDependent;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/**
 * Netty's allocators, with buffers that are kept, released and dropped. Writes dump.hprof, and prints
 * Netty's own figures as JSON. With an argument it also uses the adaptive allocator.
 */
public class Pools {
    static final int KIB = 1024, CHUNK = 1024 * KIB;

    static final PooledByteBufAllocator LEAKY = pool(), IDLE = pool(), HUGE = pool();
    static final UnpooledByteBufAllocator UNPOOLED = new UnpooledByteBufAllocator(true);
    static ByteBufAllocator adaptive;

    static final List<ByteBuf> KEPT = new ArrayList<>(), LOOSE = new ArrayList<>();
    static final List<ByteBuf> RELEASED = new ArrayList<>();

    static PooledByteBufAllocator pool() {
        return new PooledByteBufAllocator(true, 2, 2, 8 * KIB, 7, 64, 64, 64, true);
    }

    public static void main(String[] args) throws Exception {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
        use(LEAKY, 300);
        use(IDLE, 0);
        for (int i = 0; i < 40; i++) KEPT.add(LEAKY.directBuffer(i % 2 == 0 ? 16 * KIB : 256));
        KEPT.get(0).nioBuffer();
        fillCaches(LEAKY);
        fillCaches(IDLE);
        KEPT.add(HUGE.directBuffer(2 * CHUNK));
        HUGE.directBuffer(3 * CHUNK);

        for (int i = 0; i < 3; i++) LOOSE.add(UNPOOLED.directBuffer(100 * KIB));
        RELEASED.add(UNPOOLED.directBuffer(700 * KIB));
        RELEASED.get(0).internalNioBuffer(0, 1);
        RELEASED.get(0).release();

        if (args.length > 0) {
            adaptive = (ByteBufAllocator)
                    Class.forName(ByteBuf.class.getName().replace("ByteBuf", "AdaptiveByteBufAllocator"))
                            .getConstructor().newInstance();
            for (int i = 0; i < 10; i++) KEPT.add(adaptive.directBuffer(4 * KIB, 4 * KIB));
            for (int i = 0; i < 2000; i++) adaptive.directBuffer(16 * KIB, 16 * KIB);
            adaptive.heapBuffer(KIB).release();
        }

        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap("dump.hprof", true);
        System.out.println("{\"LEAKY\": " + figures(LEAKY) + ", \"IDLE\": " + figures(IDLE)
                + ", \"HUGE\": " + figures(HUGE) + ", \"UNPOOLED\": " + figures(UNPOOLED)
                + ", \"adaptive\": " + figures(adaptive)
                + ", \"counted\": " + PlatformDependent.usedDirectMemory() + "}");
    }

    /** Drops that many buffers of each kind without releasing them, among many that it releases. */
    static void use(ByteBufAllocator allocator, int dropped) {
        for (int i = 0; i < 3000; i++) {
            ByteBuf[] buffers = {
                allocator.directBuffer(16 * KIB), allocator.directBuffer(64), allocator.heapBuffer(KIB)};
            if (i >= dropped) for (ByteBuf buffer : buffers) buffer.release();
        }
    }

    static void fillCaches(ByteBufAllocator allocator) {
        List<ByteBuf> buffers = new ArrayList<>();
        for (int size = 16; size <= 128 * KIB; size *= 2) {
            for (int i = 0; i < 3; i++) {
                buffers.add(allocator.directBuffer(size));
                buffers.add(allocator.heapBuffer(size));
            }
        }
        for (ByteBuf buffer : buffers) buffer.release();
    }

    static String figures(ByteBufAllocator allocator) throws Exception {
        if (allocator == null) return "null";
        ByteBufAllocatorMetric metric = ((ByteBufAllocatorMetricProvider) allocator).metric();
        return "{\"direct\": " + metric.usedDirectMemory() + ", \"heap\": " + metric.usedHeapMemory()
                + ", \"pinned_direct\": " + call(allocator, "pinnedDirectMemory")
                + ", \"pinned_heap\": " + call(allocator, "pinnedHeapMemory") + "}";
    }

    /** Null where this release lacks the method. */
    static Object call(Object object, String method) throws Exception {
        try {
            return object.getClass().getMethod(method).invoke(object);
        } catch (NoSuchMethodException e) {
            return null;
        }
    }
}
