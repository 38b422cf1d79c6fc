import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * Builds a heap of few, large arrays and dumps it: the opposite shape to ShopHeap.
 *
 * <p>Usage: java ArrayHeap MEGABYTES OUT.hprof. A quarter each is random bytes, text, rising
 * numbers, and tables of references to a small set of shared objects.
 */
public class ArrayHeap {
    static final int ARRAY_BYTES = 400_000;
    static final List<Object> HELD = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        String[] words = new String[10_000];
        for (int i = 0; i < words.length; i++) words[i] = Long.toString(random.nextLong(), 36);
        long rounds = Long.parseLong(args[0]) * 1_000_000 / ARRAY_BYTES / 4;
        for (long i = 0; i < rounds; i++) {
            byte[] noise = new byte[ARRAY_BYTES];
            random.nextBytes(noise);
            HELD.addAll(Arrays.asList(noise, text(words, random), series(random), table(words, random)));
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
    }

    static byte[] text(String[] words, Random random) {
        StringBuilder text = new StringBuilder();
        while (text.length() < ARRAY_BYTES) text.append(words[random.nextInt(words.length)]).append(' ');
        return text.toString().getBytes(StandardCharsets.US_ASCII);
    }

    static long[] series(Random random) {
        long[] series = new long[ARRAY_BYTES / 8];
        for (int i = 1; i < series.length; i++) series[i] = series[i - 1] + random.nextInt(1000);
        return series;
    }

    /** Half full, as a hash table is. A dump writes 8 bytes for each element. */
    static Object[] table(String[] words, Random random) {
        Object[] table = new Object[ARRAY_BYTES / 8];
        for (int i = 0; i < table.length; i++) {
            if (random.nextBoolean()) table[i] = words[random.nextInt(words.length)];
        }
        return table;
    }
}
