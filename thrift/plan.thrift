// Plan fragments on the wire. Each struct mirrors the one of that name in core/, where its members are
// explained. Types and enumerations travel as their numbers, and values as Value::ToBytes gives them.

namespace cpp trawl.wire

struct ExprNode {
  1: i8 kind
  2: i32 type
  3: i32 children
  4: i64 column
  5: string function_name
  6: binary value
}

// Children come before their parent, so that depth costs no recursion in Thrift.
struct Expr {
  1: list<ExprNode> nodes
}

struct ColumnDef {
  1: string name
  2: i32 type
  3: bool nullable
  4: i32 max_length
}

struct SortKey {
  1: i32 column
  2: bool descending
  3: bool nulls_first
}

struct Connection {
  1: list<string> hosts
  2: string user
  3: string password
  4: string api_key
  5: string aws_region
  6: string aws_service
  7: string aws_access_key
  8: string aws_secret_key
  9: string aws_session_token
  10: bool verifies_certificate
  11: string ca_certificate
  12: string client_certificate
  13: string client_key
  14: i64 timeout_ms
  15: i64 keep_alive_seconds
}

struct ServerVersion {
  1: i8 product
  2: i32 major_number
  3: i32 minor_number
}

struct Field {
  1: string name
  2: string mapping_type
  3: i8 kind
  4: i32 type
  5: string source_path
  6: string constant
  7: string indexed_as
  8: bool is_searchable
  9: bool has_doc_values
  10: i64 ignore_above
  11: string text_parent
  12: i8 date_syntax
  13: bool coerces
  14: bool ignores_malformed
  15: bool is_computed
  16: bool is_complete
  17: bool is_approximate
  18: bool is_stored
  19: bool has_added_values
  20: i64 indexed_length
  21: bool may_hide_values
  22: bool is_vetted
  23: i64 witness
}

struct SummaryKey {
  1: i32 column
  2: i64 span_ms
  3: i64 origin_ms
}

struct SummaryMetric {
  1: i8 kind
  // Empty or one.
  2: list<i32> column
}

struct Summary {
  1: list<SummaryKey> keys
  2: list<SummaryMetric> metrics
}

struct IndexScan {
  1: string name
  2: string target
  3: string alias_filter
  4: bool has_unknown_filter
  5: list<Field> fields
  6: i64 max_result_window
  7: i64 max_terms
  8: i8 shortcut
  9: i8 path
  10: i64 page_rows
  11: i32 pages_in_flight
  12: bool trims_source
  13: list<i64> vetted_below
  14: bool hides_vectors
  15: string cache_view
  16: bool may_be_packed
}

struct Scan {
  1: string table
  2: Connection connection
  3: ServerVersion server
  4: string time_zone
  5: bool pushes_filters
  6: bool pushes_like
  7: list<ColumnDef> columns
  8: list<Expr> conjuncts
  9: list<Expr> outputs
  // Empty or one.
  10: list<Summary> summary
  11: list<SortKey> order
  12: i64 limit
  13: list<IndexScan> indices
  14: bool has_frozen_index
}

struct Split {
  1: i32 index
  2: list<i32> shards
  3: string node_url
  4: string allocation
  5: string primary_node
}

struct Address {
  1: string host
  2: i32 port
}

struct StoredField {
  1: i32 id
  2: i32 type
  3: binary absent_value
}

struct TabletVersion {
  1: i64 tablet
  2: i64 version
  3: i32 bucket
}

struct OlapScan {
  1: list<StoredField> fields
  2: list<Expr> conjuncts
  3: list<i32> outputs
  4: i64 index
  5: list<i32> index_columns
  6: i32 first_key_column
}

struct WriteTablet {
  1: i64 id
  2: list<i64> backends
  3: i64 newcomer
}

struct WritePartition {
  1: list<binary> lower
  2: list<binary> upper
  3: list<WriteTablet> tablets
}

struct Write {
  1: binary schema
  2: list<i32> partition_columns
  3: list<i32> bucket_columns
  4: list<WritePartition> partitions
  5: map<i64, Address> backends
  6: i64 transaction
  7: string time_zone
  8: bool inserts
  9: bool deletes
  10: bool reads_text
  11: bool numbers_rows
  12: bool tolerates_bad_rows
  // Empty or one.
  13: list<Expr> filter
}

struct TextFormat {
  1: i8 syntax
  2: binary separator
  3: binary terminator
  4: i8 quote
  5: i8 escape
  6: bool trims_spaces
  7: bool reads_null_word
  8: bool is_quote_unstated
  9: bool is_escape_unstated
  10: bool may_have_header
}

struct TextField {
  1: string name
  2: i32 target
  // Empty or one.
  3: list<binary> if_absent
}

struct TextScan {
  1: TextFormat format
  2: list<TextField> fields
  3: list<i32> outputs
}

struct Exchange {
  1: i32 fragment
  2: list<SortKey> order
}

struct AggregateCall {
  1: i8 kind
  2: Expr argument
}

struct Aggregate {
  1: list<Expr> keys
  2: list<AggregateCall> calls
  3: bool is_partial
}

struct Join {
  1: i8 kind
  2: i32 keys
  3: i32 null_safe_keys
  // Empty or one.
  4: list<Expr> condition
  5: list<i32> outputs
  6: bool shares_table
}

struct FrameEdge {
  1: i8 kind
  2: i64 offset
  3: i32 column
}

struct WindowCall {
  1: i8 kind
  2: i32 argument
  3: FrameEdge frame_begin
  4: FrameEdge frame_end
  5: i8 aggregate
  6: i64 nth
  7: bool ignores_nulls
  // Empty or one.
  8: list<Expr> finish
}

struct Window {
  1: list<SortKey> keys
  2: i32 partition_keys
  3: list<WindowCall> calls
}

struct Unnest {
  1: list<Expr> arrays
  2: bool keeps_empty
}

struct MemberRead {
  1: i32 column
  2: list<ColumnDef> columns
  3: list<Field> fields
  4: string index
  5: string time_zone
}

struct Sort {
  1: list<SortKey> keys
  2: i64 limit
}

struct Limit {
  1: i64 offset
  2: i64 count
}

union Step {
  1: Scan es_scan
  2: Exchange exchange
  3: Expr filter
  4: list<list<Expr>> project
  5: Aggregate aggregate
  6: Sort sort
  7: Limit limit
  8: OlapScan olap_scan
  9: TextScan text_scan
  // In the form of core/column/wire.h.
  10: binary values
  11: Write write_rows
  12: Join join
  13: bool union_all
  14: Window window
  15: Unnest unnest
  16: MemberRead member_read
}

struct Node {
  1: i32 id
  2: Step step
  3: list<i32> types
  4: i32 inputs
}

struct Fragment {
  1: i32 id
  // Inputs come before the node that reads them; the root is last.
  2: list<Node> nodes
  3: i8 output
  4: i32 shuffle_keys
  5: list<i32> stream_of_bucket
}

struct RemoteStream {
  1: Address backend
  2: i32 fragment
  3: i32 stream
  4: i32 driver
  5: i32 exchange
  6: bool is_local
}

struct Assignment {
  1: i32 drivers
  2: i32 output_streams
  3: map<i32, list<Split>> splits
  4: list<RemoteStream> inputs
  5: map<i32, list<TabletVersion>> tablets
  6: i32 first_driver
  7: list<i32> scans_by_bucket
}

struct Task {
  1: string query_id
  2: i64 memory_limit
  3: Fragment fragment
  4: Assignment assignment
  5: bool is_whole_query
  6: i64 frontend
}

struct EarlyResult {
  1: list<list<binary>> streams
  2: map<i32, map<string, i64>> profile
}
