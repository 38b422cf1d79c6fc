import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.net.Proxy;
import java.net.URI;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** An embedded Tomcat 9 on the loopback address, and its client. Usage: TomcatLoad THOUSANDS_OF_REQUESTS */
public class TomcatLoad {
    static class Catalog extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setContentType("text/html;charset=UTF-8");
            PrintWriter page = response.getWriter();
            for (int row = 0; row < 20; row++) {
                page.printf("<li>%s costs %d</li>%n", request.getParameter("item"), row);
            }
        }
    }

    static long fetch(String address, byte[] buffer) throws IOException {
        long total = 0;
        try (InputStream page = URI.create(address).toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            for (int length; (length = page.read(buffer)) > 0; ) total += length;
        }
        return total;
    }

    public static void main(String[] args) throws Exception {
        Logger.getLogger("").setLevel(Level.SEVERE);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat-base");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "catalog", new Catalog()).addMapping("/*");
        tomcat.start();
        String site = "http://127.0.0.1:" + tomcat.getConnector().getLocalPort();
        byte[] buffer = new byte[8192];
        long total = 0;
        for (int request = 1000 * Integer.parseInt(args[0]); request > 0; request--) {
            total += fetch(site + "/catalog?item=" + request, buffer);
        }
        tomcat.stop();
        System.out.println(total);
    }
}
