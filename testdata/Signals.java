import java.io.File;

/** Sends this JVM a signal, waits a little, and exits. Usage: Signals NAME MILLISECONDS */
public class Signals {
    public static void main(String[] args) throws Exception {
        String pid = new File("/proc/self").getCanonicalFile().getName();
        new ProcessBuilder("sh", "-c", "kill -" + args[0] + " " + pid).start().waitFor();
        Thread.sleep(Long.parseLong(args[1]));
        System.exit(0);
    }
}
