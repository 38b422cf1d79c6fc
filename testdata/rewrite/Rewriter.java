import java.io.*;
import java.nio.file.*;
import java.util.*;

/** Sends class files through the driver of tests/drivers/rewrite.c. */
class Rewriter {
    /** The classes by the same keys. What the driver leaves alone goes to stderr. */
    static Map<String, byte[]> rewrite(Map<String, byte[]> classes, String modes) throws Exception {
        Process driver = new ProcessBuilder(System.getProperty("driver"), modes)
                .redirectError(ProcessBuilder.Redirect.INHERIT).start();
        new Thread(() -> send(classes.values(), driver.getOutputStream())).start();
        DataInputStream in = new DataInputStream(driver.getInputStream());
        Map<String, byte[]> rewritten = new TreeMap<>();
        for (String name : classes.keySet()) {
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            rewritten.put(name, bytes);
        }
        if (driver.waitFor() != 0) throw new IOException("the driver failed");
        return rewritten;
    }

    private static void send(Collection<byte[]> classes, OutputStream pipe) {
        try (DataOutputStream out = new DataOutputStream(pipe)) {
            for (byte[] bytes : classes) {
                out.writeInt(bytes.length);
                out.write(bytes);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Adds the classes under a folder, by their names with dots. */
    static void read(Path root, Map<String, byte[]> classes) throws IOException {
        for (Path path : (Iterable<Path>) Files.walk(root)::iterator) {
            String name = root.relativize(path).toString();
            if (name.endsWith(".class") && !name.endsWith("module-info.class"))
                classes.put(name.substring(0, name.length() - 6).replace('/', '.'),
                        Files.readAllBytes(path));
        }
    }
}
