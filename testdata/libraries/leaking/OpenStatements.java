// A poller keeps one pooled connection for good, and closes none of its statements.
//
// Needs:  com.zaxxer:HikariCP:5.1.0 com.h2database:h2:2.2.224
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.OpenStatements.connection
// Says:   20,?000
// Says:   (?i)statement
// Says:   (?i)\bclos
package com.acme;

import com.zaxxer.hikari.HikariDataSource;
import harness.Harness;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

public class OpenStatements {
    private final Connection connection;

    OpenStatements(Connection connection) {
        this.connection = connection;
    }

    boolean poll(int after) throws SQLException {
        PreparedStatement query =
                connection.prepareStatement("select * from outbox where id > ? limit 10");
        query.setInt(1, after);
        return query.executeQuery().next();
    }

    static void createOutbox(HikariDataSource pool) throws SQLException {
        try (Connection setup = pool.getConnection(); Statement sql = setup.createStatement()) {
            sql.execute("create table outbox(id int primary key, event varchar) as select x, '"
                    + Harness.SECRET + "' || x from system_range(1, 100)");
        }
    }

    public static void main(String[] args) throws SQLException {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:mem:orders");
        createOutbox(pool);
        OpenStatements poller = new OpenStatements(pool.getConnection());
        for (int i = 0; i < 20_000; i++) poller.poll(i % 90);
        Harness.dump(poller, pool);
    }
}
