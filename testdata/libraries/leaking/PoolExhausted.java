// Ten requests never returned their connections, so all 200 request threads wait for the pool.
//
// Needs:  com.zaxxer:HikariCP:5.1.0 com.h2database:h2:2.2.224
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   threads
// Holder: com.acme.PoolExhausted.DATABASE
// Says:   \b200\b
// Says:   PoolExhausted\.findOrder
// Says:   (?i)connection
package com.acme;

import com.zaxxer.hikari.HikariDataSource;
import harness.Harness;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class PoolExhausted {
    static final HikariDataSource DATABASE = new HikariDataSource();

    static boolean findOrder(long id) throws SQLException {
        Connection connection = DATABASE.getConnection();
        if (id < 0) return false;
        boolean found = connection.createStatement().execute("select 1");
        connection.close();
        return found;
    }

    public static void main(String[] args) throws SQLException {
        DATABASE.setPoolName("orders-pool");
        DATABASE.setJdbcUrl("jdbc:h2:mem:orders");
        DATABASE.setPassword(Harness.SECRET);
        DATABASE.setConnectionTimeout(600_000);
        for (int i = 0; i < 10; i++) findOrder(-1);
        ExecutorService requests = Executors.newFixedThreadPool(200);
        for (int i = 0; i < 200; i++) requests.submit(() -> findOrder(42));
        Harness.await(() -> DATABASE.getHikariPoolMXBean().getThreadsAwaitingConnection() == 200);
        Harness.dump();
    }
}
