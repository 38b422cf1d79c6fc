import java.io.*;
import java.net.URI;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;

/** Usage: MODES JAR PART..., where a part is a jar or a module. Writes their rewritten classes. */
public class RewriteJdk {
    public static void main(String[] args) throws Exception {
        Map<String, byte[]> classes = new TreeMap<>();
        for (String part : Arrays.copyOfRange(args, 2, args.length))
            Rewriter.read(root(part), classes);
        int changed = 0;
        try (ZipOutputStream jar = new ZipOutputStream(
                new BufferedOutputStream(new FileOutputStream(args[1]), 1 << 16))) {
            for (Map.Entry<String, byte[]> entry : Rewriter.rewrite(classes, args[0]).entrySet()) {
                store(jar, entry.getKey().replace('.', '/') + ".class", entry.getValue());
                if (entry.getValue().length > classes.get(entry.getKey()).length) changed++;
            }
        }
        System.out.println(classes.size() + " " + changed);
    }

    static Path root(String part) throws IOException {
        return part.endsWith(".jar")
                ? FileSystems.newFileSystem(Paths.get(part), (ClassLoader) null).getPath("/")
                : FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules", part);
    }

    /** Compressing would take most of the time. */
    static void store(ZipOutputStream jar, String name, byte[] bytes) throws IOException {
        CRC32 sum = new CRC32();
        sum.update(bytes);
        ZipEntry entry = new ZipEntry(name);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(bytes.length);
        entry.setCrc(sum.getValue());
        jar.putNextEntry(entry);
        jar.write(bytes);
    }
}
