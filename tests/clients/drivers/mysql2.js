// Run by test_drivers.py, with the port and the certificate.
const fs = require("fs");
const mysql = require("mysql2/promise");

async function main([port, certificate]) {
  const account = { user: "app", password: "pw", database: "shop" };
  const ssl = { ca: fs.readFileSync(certificate) };
  const connection = await mysql.createConnection({ host: "127.0.0.1", port, timezone: "Z", ssl, ...account });
  const select = "SELECT * FROM sales WHERE price = ? AND sold > ? AND paid = ? AND item IN (?, ?) LIMIT ?";
  const values = [1.5, new Date("2024-01-02T03:04:05.677Z"), true, "té", null, 5];
  const [text] = await connection.query(select, values);
  const [binary] = await connection.execute(select, values);
  const [{ affectedRows }] = await connection.execute("INSERT INTO stock VALUES (?, ?)", ["it's", 3]);
  await connection.changeUser(account);
  const [[json]] = await connection.execute("SELECT json_extract(?, '$.a') AS a, [1, 2] AS b", [{ a: { b: 1 } }]);
  const error = await connection.execute("SELECT * FROM nothing WHERE 1 = ?", [1]).catch((failure) => failure.code);
  console.log(JSON.stringify({ text, binary, affectedRows, json, error }));
  await connection.end();
}

main(process.argv.slice(2));
