// Run by test_drivers.py, with a JDBC URL.
import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

class Jdbc {
  static void print(String label, ResultSet rows, String... columns) throws SQLException {
    List<String> cells = new ArrayList<>();
    while (rows.next()) {
      for (String column : columns) cells.add(rows.getString(column));
    }
    System.out.println(label + ": " + String.join(" ", cells));
  }

  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = DriverManager.getConnection(arguments[0], "app", "pw")) {
      DatabaseMetaData meta = connection.getMetaData();
      print("catalogs", meta.getCatalogs(), "TABLE_CAT");
      print("tables", meta.getTables("shop", null, "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "TABLE_TYPE");
      print("sales", meta.getColumns("shop", null, "sales", "%"), "COLUMN_NAME", "TYPE_NAME");
      print("stock", meta.getColumns("shop", null, "stock", "%"), "COLUMN_NAME", "COLUMN_SIZE", "NULLABLE");
      print("key", meta.getPrimaryKeys("shop", null, "stock"), "COLUMN_NAME");
      print("indexes", meta.getIndexInfo("shop", null, "stock", false, true), "INDEX_NAME", "COLUMN_NAME");
      print("imported", meta.getImportedKeys("shop", null, "stock"), "FK_NAME");
      print("exported", meta.getExportedKeys("shop", null, "stock"), "FK_NAME");
      print("procedures", meta.getProcedures("shop", null, "%"), "PROCEDURE_NAME");
      print("functions", meta.getFunctions("shop", null, "%"), "FUNCTION_NAME");
      print("grants", meta.getTablePrivileges("shop", null, "%"), "PRIVILEGE");

      PreparedStatement select = connection.prepareStatement("SELECT * FROM sales WHERE price = ? AND sold > ? AND item = ?");
      select.setBigDecimal(1, new BigDecimal("1.5"));
      select.setTimestamp(2, Timestamp.valueOf("2024-01-02 03:04:05.677"));
      select.setString(3, "t\u00e9");
      print("row", select.executeQuery(), "price", "sold", "paid");

      connection.setAutoCommit(false);
      connection.rollback();
      PreparedStatement insert = connection.prepareStatement("INSERT INTO stock VALUES (?, ?)");
      for (int i = 0; i < 3; ++i) {
        insert.setString(1, "it's " + i);
        insert.setInt(2, i);
        insert.addBatch();
      }
      insert.executeBatch();
      try {
        connection.rollback();
      } catch (SQLException error) {
        System.out.println("rollback: " + error.getErrorCode());
      }
      Statement limited = connection.createStatement();
      limited.setMaxRows(2);
      print("limited", limited.executeQuery("SELECT * FROM stock ORDER BY 1"), "item");
    }
  }
}
