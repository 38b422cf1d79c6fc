// Hibernate, on a Hikari pool, has saved 5,000 customers, in sessions that were all closed.
//
// Needs:  org.hibernate.orm:hibernate-core:6.5.3.Final com.h2database:h2:2.2.224
// Needs:  com.zaxxer:HikariCP:5.1.0
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   none
package com.acme;

import com.zaxxer.hikari.HikariDataSource;
import harness.Harness;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

public class TidyHibernate {
    @Entity(name = "Customer")
    public static class Customer {
        @Id @GeneratedValue long id;
        String address = Harness.text(0, 80);
    }

    static void saveBatch(Session session) {
        for (int i = 0; i < 100; i++) session.persist(new Customer());
    }

    public static void main(String[] args) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:./customers");
        Configuration configuration = new Configuration()
                .addAnnotatedClass(Customer.class)
                .setProperty("hibernate.hbm2ddl.auto", "create");
        configuration.getProperties().put("hibernate.connection.datasource", pool);
        SessionFactory factory = configuration.buildSessionFactory();
        for (int batch = 0; batch < 50; batch++) factory.inTransaction(TidyHibernate::saveBatch);
        Harness.dump(factory);
    }
}
