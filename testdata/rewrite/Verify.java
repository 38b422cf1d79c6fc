import java.util.*;
import java.util.zip.*;

/** Links each class of some jars, which verifies it. Prints those that fail, and then how many
 *  passed. One that needs a class which the JDK does not ship is neither. */
public class Verify {
    public static void main(String[] jars) throws Exception {
        int verified = 0;
        for (String path : jars)
            try (ZipFile jar = new ZipFile(path)) {
                for (ZipEntry entry : Collections.list(jar.entries()))
                    if (verify(entry.getName().replace(".class", "").replace('/', '.'))) verified++;
            }
        if (HprofProbe.calls == 0) throw new IllegalStateException("the JDK has no probes");
        System.out.println(verified);
    }

    static boolean verify(String name) {
        try {
            /* HotSpot links a class to list its constructors. */
            Class.forName(name, false, ClassLoader.getSystemClassLoader()).getConstructors();
            return true;
        } catch (ClassNotFoundException | NoClassDefFoundError e) {
            return false;
        } catch (LinkageError e) {
            System.out.println(name + ": " + e);
            return false;
        }
    }
}
