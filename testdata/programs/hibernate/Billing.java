import com.sun.management.HotSpotDiagnosticMXBean;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Random;
import org.hibernate.Session;
import org.hibernate.cfg.Configuration;

/**
 * A batch import whose Hibernate session is never cleared. 1,300,000 invoices make a dump of 1 GB.
 * Usage: Billing INVOICES OUT.hprof
 */
public class Billing {
    @Entity(name = "Account")
    public static class Account {
        @Id long id;
        String name;
    }

    @Entity(name = "Invoice")
    public static class Invoice {
        @Id long id;
        @ManyToOne Account account;
        BigDecimal total;
        LocalDate due;
        String subject;
    }

    public static void main(String[] args) throws Exception {
        Session session = new Configuration()
                .addAnnotatedClass(Account.class)
                .addAnnotatedClass(Invoice.class)
                .setProperty("hibernate.connection.url", "jdbc:h2:mem:billing")
                .setProperty("hibernate.hbm2ddl.auto", "create")
                .buildSessionFactory()
                .openSession();
        session.beginTransaction();
        int invoices = Integer.parseInt(args[0]);
        Random random = new Random(1);
        Account[] accounts = new Account[invoices / 20 + 1];
        for (int i = 0; i < accounts.length; i++) {
            accounts[i] = new Account();
            accounts[i].id = i;
            accounts[i].name = "account " + i;
            session.persist(accounts[i]);
        }
        for (int i = 0; i < invoices; i++) {
            Invoice invoice = new Invoice();
            invoice.id = i;
            invoice.account = accounts[random.nextInt(accounts.length)];
            invoice.total = BigDecimal.valueOf(random.nextInt(1000000), 2);
            invoice.due = LocalDate.ofEpochDay(20000 + random.nextInt(365));
            invoice.subject = "Invoice " + i + " for " + invoice.account.name;
            session.persist(invoice);
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
        session.close();
    }
}
