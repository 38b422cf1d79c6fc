import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.*;

/**
 * A reader of dumps with 8-byte ids that shares nothing with ours. For the objects that have a
 * trace, it prints "COUNT CLASS METHOD:LINE" of the innermost frame. Usage: ObjectTraces DUMP
 */
public class ObjectTraces {
    static final int[] WIDTHS = {0, 0, 8, 0, 1, 2, 4, 8, 1, 2, 4, 8};
    static final int[] ROOT_BYTES = {0, 16, 16, 16, 12, 8, 12, 8, 16};
    static final Map<Long, String> names = new HashMap<>(), classes = new HashMap<>();
    static final Map<Long, String> frames = new HashMap<>();
    static final Map<Integer, String> traces = new HashMap<>();
    static final Map<String, Integer> counts = new TreeMap<>();
    static ByteBuffer in;

    static ByteBuffer skip(int bytes) {
        in.position(in.position() + bytes);
        return in;
    }

    static void skipClass() {
        skip(7 * 8 + 8);
        for (int i = in.getShort(); i > 0; i--) skip(WIDTHS[skip(2).get()]);
        for (int i = in.getShort(); i > 0; i--) skip(WIDTHS[skip(8).get()]);
        skip(in.getShort() * 9);
    }

    static void readObject(int tag) {
        String trace = traces.get(skip(8).getInt()), type;
        if (tag == 0x21) {
            type = classes.get(in.getLong());
            skip(in.getInt());
        } else {
            int length = in.getInt(), element = tag == 0x22 ? 2 : in.get();
            type = tag == 0x22 ? classes.get(in.getLong()) : "[" + "ZCFDBSIJ".charAt(element - 4);
            skip(length * WIDTHS[element]);
        }
        if (trace != null) counts.merge(type + " " + trace, 1, Integer::sum);
    }

    static void readRecord(int tag, int end) {
        int at = in.position();
        if (tag == 1) names.put(in.getLong(), new String(in.array(), at + 8, end - at - 8));
        if (tag == 2) classes.put(in.getLong(at + 4), names.get(in.getLong(at + 16)));
        if (tag == 4) frames.put(in.getLong(), names.get(in.getLong()) + ":" + in.getInt(at + 36));
        if (tag == 5 && in.getInt(at + 8) > 0) traces.put(in.getInt(), frames.get(in.getLong(at + 12)));
        while ((tag == 0x0C || tag == 0x1C) && in.position() < end) {
            int kind = in.get();
            if (kind == 0x20) skipClass();
            else if (kind > 0x20) readObject(kind);
            else skip(kind == -1 ? 8 : ROOT_BYTES[kind]);
        }
        in.position(end);
    }

    public static void main(String[] args) throws Exception {
        in = ByteBuffer.wrap(Files.readAllBytes(Paths.get(args[0])));
        for (skip(31); in.hasRemaining(); ) readRecord(in.get(), skip(4).getInt() + in.position());
        counts.forEach((what, count) -> System.out.println(count + " " + what));
    }
}
