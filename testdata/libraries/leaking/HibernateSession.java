// A batch import commits as it goes, but never clears its session, which keeps every entity.
//
// Needs:  org.hibernate.orm:hibernate-core:6.5.3.Final com.h2database:h2:2.2.224
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.HibernateSession.importAll
// Bytes:  25 MiB or more
// Says:   \$Invoice\b
// Says:   (?i)\bclear
package com.acme;

import harness.Harness;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.math.BigDecimal;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

public class HibernateSession {
    @Entity(name = "Invoice")
    public static class Invoice {
        @Id long id;
        BigDecimal total;

        @Column(length = 4000)
        String body;

        /** Dumps in the middle of a flush, when the library's frames have its insides in hand. */
        @jakarta.persistence.PostPersist
        void saved() {
            if (id == 19_999) Harness.dump();
        }
    }

    static Invoice parse(long line) {
        Invoice invoice = new Invoice();
        invoice.id = line;
        invoice.total = BigDecimal.valueOf(line, 2);
        invoice.body = Harness.text(line, 2000);
        return invoice;
    }

    static void importAll(SessionFactory factory) {
        Session session = factory.openSession();
        for (long line = 0; ; ) {
            session.beginTransaction();
            for (int i = 0; i < 1000; i++) session.persist(parse(line++));
            session.getTransaction().commit();
        }
    }

    public static void main(String[] args) {
        importAll(new Configuration()
                .addAnnotatedClass(Invoice.class)
                .setProperty("hibernate.connection.url", "jdbc:h2:./billing;CACHE_SIZE=2048")
                .setProperty("hibernate.hbm2ddl.auto", "create")
                .buildSessionFactory());
    }
}
