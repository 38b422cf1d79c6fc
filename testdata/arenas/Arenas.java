import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * Foreign memory in each kind of arena. Writes dump.hprof with its garbage, and prints the JVM's own
 * figures as JSON. It needs JDK 21, where arenas are a preview, or later.
 */
public class Arenas {
    static final int KIB = 1024;

    static Arena automatic, confined, closed;
    static MemorySegment shared, mapped;
    static ByteBuffer onlyView, direct;
    static final List<ByteBuffer> VIEWS = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        Object.class.getResource("Object.class"); // maps the module image
        long before = used("direct");
        automatic = Arena.ofAuto();
        for (int i = 0; i < 3000; i++) automatic.allocate(256);
        long automaticBytes = used("direct") - before;

        confined = Arena.ofConfined();
        for (int i = 0; i < 5; i++) confined.allocate(100 * KIB);
        shared = Arena.ofShared().allocate(400 * KIB);
        shared.reinterpret(confined, segment -> {});
        VIEWS.add(shared.asByteBuffer());
        VIEWS.add(shared.asSlice(KIB, KIB).asByteBuffer());
        onlyView = Arena.ofShared().allocate(300 * KIB).asSlice(0, 8).asByteBuffer();
        mapped = map("open", 200 * KIB, Arena.ofShared());
        VIEWS.add(mapped.asByteBuffer());
        direct = ByteBuffer.allocateDirect(50 * KIB);

        closed = Arena.ofConfined();
        VIEWS.add(closed.allocate(9000 * KIB).asByteBuffer().slice());
        VIEWS.add(map("closed", 8000 * KIB, closed).asByteBuffer());
        closed.close();

        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        long mappedBytes = used("mapped");
        dropArenas();
        long directBytes = used("direct");
        vm.dumpHeap("dump.hprof", false);
        System.out.println("{\"automatic\": " + automaticBytes + ", \"mapped\": " + mappedBytes
                + ", \"direct\": " + directBytes + "}");
    }

    static void dropArenas() {
        Arena.ofAuto().allocate(70 * KIB);
        Arena.ofConfined().allocate(60 * KIB);
    }

    static MemorySegment map(String name, long bytes, Arena arena) throws Exception {
        try (FileChannel file = FileChannel.open(
                Files.createFile(Path.of(name)), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
        }
    }

    static long used(String name) {
        for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class))
            if (pool.getName().equals(name)) return pool.getMemoryUsed();
        throw new IllegalArgumentException(name);
    }
}
