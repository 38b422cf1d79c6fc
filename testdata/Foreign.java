import java.io.File;

/**
 * Runs jobs of native/foreign.c, each for that much CPU time, and prints how often a signal
 * disturbed them. The job "delete" deletes the library. Usage: Foreign LIBRARY MILLISECONDS JOB...
 */
public class Foreign {
    static native int run(String job, int ms);

    public static void main(String[] args) {
        File library = new File(args[0]).getAbsoluteFile();
        System.load(library.getPath());
        int disturbances = 0;
        for (int i = 2; i < args.length; i++) {
            if (args[i].equals("delete")) library.delete();
            else disturbances = run(args[i], Integer.parseInt(args[1]));
        }
        System.out.println(disturbances);
    }
}
