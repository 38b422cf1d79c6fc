import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import javax.tools.ToolProvider;

/** Runs javac again and again in one JVM. Usage: JavacLoad ROUNDS JAVAC_ARGUMENT... */
public class JavacLoad {
    public static void main(String[] args) {
        String[] arguments = Arrays.copyOfRange(args, 1, args.length);
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            ByteArrayOutputStream said = new ByteArrayOutputStream();
            if (ToolProvider.getSystemJavaCompiler().run(null, said, said, arguments) != 0) {
                throw new AssertionError(said.toString());
            }
        }
    }
}
