import java.io.*;
import java.util.Arrays;

/** Prints "ready PID". Then it runs each line of stdin as "CLASS ARGUMENT...", and prints "done". */
public class Remote {
    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready ".concat(new File("/proc/self").getCanonicalFile().getName()));
        for (String line; (line = input.readLine()) != null; System.out.println("done")) {
            String[] words = line.split(" ");
            Object arguments = Arrays.copyOfRange(words, 1, words.length);
            Class.forName(words[0]).getMethod("main", String[].class).invoke(null, arguments);
        }
    }
}
