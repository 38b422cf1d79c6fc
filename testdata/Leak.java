/** Keeps COUNT entries with a kilobyte each, and drops as many. Usage: Leak COUNT [exit|halt] */
public class Leak {
    static final class Entry {
        final long[] payload;

        Entry(long[] payload) {
            this.payload = payload;
        }
    }

    static final class Holder {
        Entry[] entries;
    }

    static final Holder HOLDER = new Holder();
    static Object sink;

    static void keep(int i) {
        long[] payload = new long[126]; // kept payload
        HOLDER.entries[i] = new Entry(payload); // kept entry
    }

    static void drop() {
        sink = new Entry(new long[126]);
        sink = null;
    }

    public static void main(String[] args) {
        HOLDER.entries = new Entry[Integer.parseInt(args[0])];
        for (int i = 0; i < HOLDER.entries.length; i++) {
            keep(i);
            drop();
        }
        if (args.length > 1 && args[1].equals("exit")) System.exit(7);
        if (args.length > 1 && args[1].equals("halt")) Runtime.getRuntime().halt(7);
    }
}
