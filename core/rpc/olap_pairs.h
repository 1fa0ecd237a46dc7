#pragma once

#include "core/olap/tablet_tasks.h"
#include "core/rpc/backend_status.h"
#include "core/rpc/wire_codec.h"

namespace trawl::rpc {

// The wire forms of a backend's status, core/olap and core/load.

void Pair(auto link, Is<BackendStatus> auto& ours, auto& sent) {
  link(ours.version, sent.version);
  link(ours.be_port, sent.be_port);
  link(ours.brpc_port, sent.brpc_port);
  link(ours.workers, sent.workers);
  link(ours.start_time, sent.start_time);
  link(ours.cache_bytes, sent.cache_bytes);
  link(ours.takes_all_cores, sent.takes_all_cores);
  link(ours.running_queries, sent.running_queries);
}

void Pair(auto link, Is<olap::Field> auto& ours, auto& sent) {
  link(ours.id, sent.id);
  link(ours.type, sent.type);
  link(ours.absent_value, sent.absent_value);
}

void Pair(auto link, Is<olap::TabletVersion> auto& ours, auto& sent) {
  link(ours.bucket, sent.bucket);
  link(ours.tablet, sent.tablet);
  link(ours.version, sent.version);
}

void Pair(auto link, Is<olap::Scan> auto& ours, auto& sent) {
  link(ours.fields, sent.fields);
  link(ours.conjuncts, sent.conjuncts);
  link(ours.outputs, sent.outputs);
  link(ours.first_key_column, sent.first_key_column);
  link(ours.index, sent.index);
  link(ours.index_columns, sent.index_columns);
}

void Pair(auto link, Is<olap::Write::Tablet> auto& ours, auto& sent) {
  link(ours.id, sent.id);
  link(ours.backends, sent.backends);
  link(ours.newcomer, sent.newcomer);
}

void Pair(auto link, Is<olap::Write::Partition> auto& ours, auto& sent) {
  link(ours.range.lower, sent.lower);
  link(ours.range.upper, sent.upper);
  link(ours.tablets, sent.tablets);
}

void Pair(auto link, Is<olap::Write> auto& ours, auto& sent) {
  link(ours.schema, sent.schema);
  link(ours.distribution.partition_columns, sent.partition_columns);
  link(ours.distribution.bucket_columns, sent.bucket_columns);
  link(ours.partitions, sent.partitions);
  link(ours.backends, sent.backends);
  link(ours.transaction, sent.transaction);
  link(ours.time_zone, sent.time_zone);
  link(ours.inserts, sent.inserts);
  link(ours.deletes, sent.deletes);
  link(ours.reads_text, sent.reads_text);
  link(ours.numbers_rows, sent.numbers_rows);
  link(ours.tolerates_bad_rows, sent.tolerates_bad_rows);
  link(ours.filter, sent.filter);
}

void Pair(auto link, Is<load::TextFormat> auto& ours, auto& sent) {
  link(ours.syntax, sent.syntax);
  link(ours.separator, sent.separator);
  link(ours.terminator, sent.terminator);
  link(ours.quote, sent.quote);
  link(ours.escape, sent.escape);
  link(ours.trims_spaces, sent.trims_spaces);
  link(ours.reads_null_word, sent.reads_null_word);
  link(ours.is_quote_unstated, sent.is_quote_unstated);
  link(ours.is_escape_unstated, sent.is_escape_unstated);
  link(ours.may_have_header, sent.may_have_header);
}

void Pair(auto link, Is<load::TextField> auto& ours, auto& sent) {
  link(ours.name, sent.name);
  link(ours.target, sent.target);
  link(ours.if_absent, sent.if_absent);
}

void Pair(auto link, Is<load::TextScan> auto& ours, auto& sent) {
  link(ours.format, sent.format);
  link(ours.fields, sent.fields);
  link(ours.outputs, sent.outputs);
}

void Pair(auto link, Is<olap::ReplicaStatus> auto& ours, auto& sent) {
  link(ours.tablet, sent.tablet);
  link(ours.version, sent.version);
  link(ours.is_settled, sent.is_settled);
  link(ours.schema_version, sent.schema_version);
  link(ours.rows, sent.rows);
  link(ours.bytes, sent.bytes);
  link(ours.rowsets, sent.rowsets);
  link(ours.is_damaged, sent.is_damaged);
}

void Pair(auto link, Is<olap::Commit::Tablet> auto& ours, auto& sent) {
  link(ours.id, sent.id);
  link(ours.base_version, sent.base_version);
  link(ours.segments, sent.segments);
  link(ours.replaces, sent.replaces);
}

void Pair(auto link, Is<olap::Commit> auto& ours, auto& sent) {
  link(ours.query_id, sent.query_id);
  link(ours.version, sent.version);
  link(ours.schema, sent.schema);
  link(ours.tablets, sent.tablets);
}

void Pair(auto link, Is<olap::CommitResult::Refusal> auto& ours, auto& sent) {
  link(ours.tablet, sent.tablet);
  link(ours.code, sent.code);
  link(ours.message, sent.message);
}

void Pair(auto link, Is<olap::CommitResult> auto& ours, auto& sent) {
  link(ours.committed, sent.committed);
  link(ours.refusals, sent.refusals);
}

void Pair(auto link, Is<olap::Verdict> auto& ours, auto& sent) {
  link(ours.tablet, sent.tablet);
  link(ours.version, sent.version);
  link(ours.logged_version, sent.logged_version);
}

void Pair(auto link, Is<olap::CopyResult> auto& ours, auto& sent) {
  link(ours.status, sent.status);
  link(ours.copied_bytes, sent.copied_bytes);
}

}  // namespace trawl::rpc
