// Rows are added to a table of an in-memory database, and never deleted. No connection is open.
//
// Needs:  com.h2database:h2:2.2.224
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: org.h2.
// Bytes:  22 MiB or more
// Says:   AUDIT_LOG
// Says:   40,?000
package com.acme;

import harness.Harness;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

public class H2Table {
    static void work() throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:h2:mem:app;DB_CLOSE_DELAY=-1");
                Statement sql = database.createStatement()) {
            sql.execute("create table settings(id int primary key) as select 1");
            sql.execute("create table audit_log(id identity primary key, entry varchar)");
            for (int i = 0; i < 40_000; i++) audit(database, Harness.text(i, 600));
        }
    }

    static void audit(Connection database, String entry) throws SQLException {
        try (PreparedStatement insert =
                database.prepareStatement("insert into audit_log(entry) values (?)")) {
            insert.setString(1, entry);
            insert.execute();
        }
    }

    public static void main(String[] args) throws SQLException {
        work();
        Harness.dump();
    }
}
