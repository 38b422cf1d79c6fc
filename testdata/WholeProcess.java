import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/**
 * Work that a sampler of Java's threads alone gets wrong. It prints the CPU milliseconds that the
 * process used meanwhile, and those of its own thread.
 * Usage: WholeProcess collect|deflate|short|rename MILLISECONDS
 */
public class WholeProcess {
    static volatile long sink;

    static long processMs() throws Exception {
        String stat = new String(Files.readAllBytes(Paths.get("/proc/self/stat")));
        String[] fields = stat.substring(stat.lastIndexOf(')')).split(" ");
        return 10 * (Long.parseLong(fields[12]) + Long.parseLong(fields[13]));
    }

    static void collect(long ms) throws Exception {
        Object[] live = new Object[400000];
        Random random = new Random(1);
        for (long end = processMs() + ms; processMs() < end; System.gc()) {
            for (int i = 0; i < 100000; i++) live[random.nextInt(live.length)] = new long[2];
        }
    }

    static void deflate(long ms) {
        byte[] in = new byte[1 << 17], out = new byte[1 << 18];
        Random random = new Random(1);
        for (int i = 0; i < in.length; i++) in[i] = (byte) random.nextInt(8);
        for (long end = Burn.deadline(ms); Burn.isBefore(end); ) {
            Deflater deflater = new Deflater();
            deflater.setInput(in);
            deflater.finish();
            deflater.deflate(out);
            deflater.end();
        }
    }

    static void spin(long ms) {
        for (long end = Burn.deadline(ms); Burn.isBefore(end); ) {
            for (int i = 0; i < 2000; i++) sink += i;
        }
    }

    static void brief() {
        spin(1);
    }

    static void shortThreads(long ms) throws Exception {
        for (int i = 0; i < ms; i++) {
            Thread thread = new Thread(WholeProcess::brief);
            thread.start();
            thread.join();
        }
    }

    /** Leaves a thread at work that is "renamed" after a while, among many that are idle. */
    static void rename(long ms) {
        for (int i = 0; i <= 300; i++) {
            boolean works = i == 300;
            Thread thread = new Thread(() -> {
                LockSupport.parkNanos(works ? ms * 1000000 : Long.MAX_VALUE);
                if (works) Thread.currentThread().setName("renamed");
                for (; works; LockSupport.parkNanos(20000000)) spin(5);
            });
            thread.setDaemon(true);
            thread.start();
        }
    }

    public static void main(String[] args) throws Exception {
        long ms = Long.parseLong(args[1]);
        long process = processMs(), own = Burn.deadline(0);
        if (args[0].equals("collect")) collect(ms);
        else if (args[0].equals("deflate")) deflate(ms);
        else if (args[0].equals("rename")) rename(ms);
        else shortThreads(ms);
        System.out.println((processMs() - process) + " " + (Burn.deadline(0) - own) / 1000000);
    }
}
