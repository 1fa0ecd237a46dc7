// Run by test_drivers.py, with a data source name.
package main

import (
	"database/sql"
	"fmt"
	"os"
	"time"

	_ "github.com/go-sql-driver/mysql"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	db := must(sql.Open("mysql", os.Args[1]))
	var item, price string
	var sold time.Time
	var paid bool
	after := time.Date(2024, 1, 2, 3, 4, 5, 677e6, time.UTC)
	row := db.QueryRow("SELECT * FROM sales WHERE price = ? AND sold > ? AND paid = ? LIMIT ?", 1.5, after, true, 1)
	must(0, row.Scan(&item, &price, &sold, &paid))
	fmt.Println(item, price, sold.Format(time.RFC3339Nano), paid)

	transaction := must(db.Begin())
	fmt.Println(must(must(transaction.Exec("INSERT INTO stock VALUES (?, ?)", []byte("it's"), nil)).RowsAffected()))
	fmt.Println(transaction.Rollback())
}
