package harness;

import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Deploys a servlet from WEB-INF/classes, and visits it. Usage: Container FOLDER SERVLET_CLASS */
public final class Container {
    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", args[0]);
        Tomcat.addServlet(context, "app", args[1]);
        context.addServletMappingDecoded("/", "app");
        tomcat.start();
        Harness.visit(tomcat.getConnector().getLocalPort(), Integer.getInteger("visits"));
        Harness.dump();
    }
}
