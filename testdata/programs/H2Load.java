import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;

/** Inserts, updates and queries in an H2 database in memory. Usage: H2Load ROUNDS */
public class H2Load {
    static final int CUSTOMERS = 2000, ORDERS = 4000;
    static final Random RANDOM = new Random(1);

    static void update(Connection db, String sql, int rows) throws SQLException {
        try (PreparedStatement statement = db.prepareStatement(sql)) {
            for (int row = 0; row < rows; row++) {
                statement.setInt(1, RANDOM.nextInt(CUSTOMERS));
                statement.setInt(2, row);
                statement.executeUpdate();
            }
        }
    }

    static long query(Connection db, String sql) throws SQLException {
        long length = 0;
        try (Statement statement = db.createStatement(); ResultSet rows = statement.executeQuery(sql)) {
            while (rows.next()) length += rows.getString(1).length();
        }
        return length;
    }

    public static void main(String[] args) throws SQLException {
        long total = 0;
        try (Connection db = DriverManager.getConnection("jdbc:h2:mem:shop");
                Statement statement = db.createStatement()) {
            statement.execute("CREATE TABLE customer (name VARCHAR, id INT PRIMARY KEY)");
            statement.execute("CREATE TABLE orders (customer INT, id INT PRIMARY KEY, price INT)");
            statement.execute("CREATE INDEX by_customer ON orders (customer)");
            update(db, "INSERT INTO customer VALUES ('name ' || ?, ?)", CUSTOMERS);
            for (int round = Integer.parseInt(args[0]); round > 0; round--) {
                update(db, "INSERT INTO orders VALUES (?, ?, 0)", ORDERS);
                update(db, "UPDATE orders SET price = ? WHERE id = ?", ORDERS);
                for (int price = 0; price < 1000; price += 100) {
                    total += query(db, "SELECT name, sum(price) FROM customer c JOIN orders ON customer = c.id"
                            + " WHERE price > " + price + " GROUP BY name ORDER BY 2 DESC");
                }
                statement.execute("DELETE FROM orders");
            }
        }
        System.out.println(total);
    }
}
