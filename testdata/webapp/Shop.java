import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;

/** A web application that leaks in a way Tomcat does not undo: it leaves a shutdown hook behind. */
@WebListener
public class Shop implements ServletContextListener {
    static final byte[] CATALOG = new byte[3 << 20];

    static class Farewell extends Thread {}

    @Override
    public void contextInitialized(ServletContextEvent event) {
        Runtime.getRuntime().addShutdownHook(new Farewell());
    }
}
