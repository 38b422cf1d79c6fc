import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Redefines Burn again and again while it runs, and then runs it once more. Its own -javaagent. */
public class Redefining {
    static Instrumentation jvm;

    public static void premain(String options, Instrumentation given) {
        jvm = given;
    }

    static void afterwards() {
        Burn.spin(500);
    }

    public static void main(String[] args) throws Exception {
        byte[] code = Files.readAllBytes(Paths.get(Burn.class.getResource("Burn.class").toURI()));
        Thread burner = Threads.start("burner", () -> Burn.spin(500));
        do {
            jvm.redefineClasses(new ClassDefinition(Burn.class, code));
            System.gc();
            burner.join(20);
        } while (burner.isAlive());
        afterwards();
    }
}
