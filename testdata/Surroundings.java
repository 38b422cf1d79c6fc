import java.util.logging.LogManager;

/** Prints what an agent could disturb by running Java code before the program does. */
public class Surroundings {
    public static final class OwnManager extends LogManager {}

    public static void main(String[] args) {
        System.setProperty("java.util.logging.manager", OwnManager.class.getName());
        System.out.println(LogManager.getLogManager().getClass());
        System.out.println(new Thread().getName());
        System.out.println(Thread.activeCount());
    }
}
