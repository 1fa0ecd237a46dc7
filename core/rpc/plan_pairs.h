#pragma once

#include "core/rpc/olap_pairs.h"

namespace trawl::rpc {

// The wire forms of core/plan and core/es.

void Pair(auto link, Is<ColumnDef> auto& ours, auto& sent) {
  link(ours.name, sent.name);
  link(ours.type, sent.type);
  link(ours.nullable, sent.nullable);
  link(ours.max_length, sent.max_length);
}

void Pair(auto link, Is<SortKey> auto& ours, auto& sent) {
  link(ours.column, sent.column);
  link(ours.descending, sent.descending);
  link(ours.nulls_first, sent.nulls_first);
}

void Pair(auto link, Is<es::Connection> auto& ours, auto& sent) {
  link(ours.hosts, sent.hosts);
  link(ours.user, sent.user);
  link(ours.password, sent.password);
  link(ours.api_key, sent.api_key);
  link(ours.aws_region, sent.aws_region);
  link(ours.aws_service, sent.aws_service);
  link(ours.aws_access_key, sent.aws_access_key);
  link(ours.aws_secret_key, sent.aws_secret_key);
  link(ours.aws_session_token, sent.aws_session_token);
  link(ours.verifies_certificate, sent.verifies_certificate);
  link(ours.ca_certificate, sent.ca_certificate);
  link(ours.client_certificate, sent.client_certificate);
  link(ours.client_key, sent.client_key);
  link(ours.timeout_ms, sent.timeout_ms);
  link(ours.keep_alive_seconds, sent.keep_alive_seconds);
}

void Pair(auto link, Is<es::ServerVersion> auto& ours, auto& sent) {
  link(ours.product, sent.product);
  link(ours.major, sent.major_number);
  link(ours.minor, sent.minor_number);
}

void Pair(auto link, Is<es::Field> auto& ours, auto& sent) {
  link(ours.name, sent.name);
  link(ours.mapping_type, sent.mapping_type);
  link(ours.kind, sent.kind);
  link(ours.type, sent.type);
  link(ours.source_path, sent.source_path);
  link(ours.constant, sent.constant);
  link(ours.indexed_as, sent.indexed_as);
  link(ours.is_searchable, sent.is_searchable);
  link(ours.has_doc_values, sent.has_doc_values);
  link(ours.ignore_above, sent.ignore_above);
  link(ours.text_parent, sent.text_parent);
  link(ours.date_syntax, sent.date_syntax);
  link(ours.coerces, sent.coerces);
  link(ours.ignores_malformed, sent.ignores_malformed);
  link(ours.is_stored, sent.is_stored);
  link(ours.is_computed, sent.is_computed);
  link(ours.is_complete, sent.is_complete);
  link(ours.is_approximate, sent.is_approximate);
  link(ours.has_added_values, sent.has_added_values);
  link(ours.indexed_length, sent.indexed_length);
  link(ours.may_hide_values, sent.may_hide_values);
  link(ours.is_vetted, sent.is_vetted);
  link(ours.witness, sent.witness);
}

void Pair(auto link, Is<es::Summary::Key> auto& ours, auto& sent) {
  link(ours.column, sent.column);
  link(ours.span_ms, sent.span_ms);
  link(ours.origin_ms, sent.origin_ms);
}

void Pair(auto link, Is<es::Summary::Metric> auto& ours, auto& sent) {
  link(ours.kind, sent.kind);
  link(ours.column, sent.column);
}

void Pair(auto link, Is<es::Summary> auto& ours, auto& sent) {
  link(ours.keys, sent.keys);
  link(ours.metrics, sent.metrics);
}

void Pair(auto link, Is<es::IndexScan> auto& ours, auto& sent) {
  link(ours.name, sent.name);
  link(ours.target, sent.target);
  link(ours.alias_filter, sent.alias_filter);
  link(ours.has_unknown_filter, sent.has_unknown_filter);
  link(ours.fields, sent.fields);
  link(ours.max_result_window, sent.max_result_window);
  link(ours.max_terms, sent.max_terms);
  link(ours.shortcut, sent.shortcut);
  link(ours.path, sent.path);
  link(ours.page_rows, sent.page_rows);
  link(ours.pages_in_flight, sent.pages_in_flight);
  link(ours.trims_source, sent.trims_source);
  link(ours.vetted_below, sent.vetted_below);
  link(ours.hides_vectors, sent.hides_vectors);
  link(ours.cache_view, sent.cache_view);
  link(ours.may_be_packed, sent.may_be_packed);
}

void Pair(auto link, Is<es::Scan> auto& ours, auto& sent) {
  link(ours.table, sent.table);
  link(ours.connection, sent.connection);
  link(ours.server, sent.server);
  link(ours.time_zone, sent.time_zone);
  link(ours.pushes_filters, sent.pushes_filters);
  link(ours.pushes_like, sent.pushes_like);
  link(ours.columns, sent.columns);
  link(ours.conjuncts, sent.conjuncts);
  link(ours.outputs, sent.outputs);
  link(ours.summary, sent.summary);
  link(ours.order, sent.order);
  link(ours.limit, sent.limit);
  link(ours.indices, sent.indices);
  link(ours.has_frozen_index, sent.has_frozen_index);
}

void Pair(auto link, Is<es::Split> auto& ours, auto& sent) {
  link(ours.index, sent.index);
  link(ours.shards, sent.shards);
  link(ours.node_url, sent.node_url);
  link(ours.primary_node, sent.primary_node);
  link(ours.allocation, sent.allocation);
}

void Pair(auto link, Is<plan::Exchange> auto& ours, auto& sent) {
  link(ours.fragment, sent.fragment);
  link(ours.order, sent.order);
}

void Pair(auto link, Is<AggregateCall> auto& ours, auto& sent) {
  link(ours.kind, sent.kind);
  link(ours.argument, sent.argument);
}

void Pair(auto link, Is<AggregateSpec> auto& ours, auto& sent) {
  link(ours.keys, sent.keys);
  link(ours.calls, sent.calls);
  link(ours.is_partial, sent.is_partial);
}

void Pair(auto link, Is<JoinSpec> auto& ours, auto& sent) {
  link(ours.kind, sent.kind);
  link(ours.keys, sent.keys);
  link(ours.null_safe_keys, sent.null_safe_keys);
  link(ours.condition, sent.condition);
  link(ours.outputs, sent.outputs);
  link(ours.shares_table, sent.shares_table);
}

void Pair(auto link, Is<FrameEdge> auto& ours, auto& sent) {
  link(ours.kind, sent.kind);
  link(ours.offset, sent.offset);
  link(ours.column, sent.column);
}

void Pair(auto link, Is<WindowCall> auto& ours, auto& sent) {
  link(ours.kind, sent.kind);
  link(ours.argument, sent.argument);
  link(ours.begin, sent.frame_begin);
  link(ours.end, sent.frame_end);
  link(ours.aggregate, sent.aggregate);
  link(ours.nth, sent.nth);
  link(ours.ignores_nulls, sent.ignores_nulls);
  link(ours.finish, sent.finish);
}

void Pair(auto link, Is<WindowSpec> auto& ours, auto& sent) {
  link(ours.keys, sent.keys);
  link(ours.partition_keys, sent.partition_keys);
  link(ours.calls, sent.calls);
}

void Pair(auto link, Is<UnnestSpec> auto& ours, auto& sent) {
  link(ours.arrays, sent.arrays);
  link(ours.keeps_empty, sent.keeps_empty);
}

void Pair(auto link, Is<es::MemberRead> auto& ours, auto& sent) {
  link(ours.column, sent.column);
  link(ours.members.columns, sent.columns);
  link(ours.members.fields, sent.fields);
  link(ours.members.index, sent.index);
  link(ours.members.time_zone, sent.time_zone);
}

void Pair(auto link, Is<plan::Sort> auto& ours, auto& sent) {
  link(ours.keys, sent.keys);
  link(ours.limit, sent.limit);
}

void Pair(auto link, Is<plan::Limit> auto& ours, auto& sent) {
  link(ours.offset, sent.offset);
  link(ours.count, sent.count);
}

void Pair(auto link, Is<plan::Fragment> auto& ours, auto& sent) {
  link(ours.id, sent.id);
  link(ours.root, sent.nodes);
  link(ours.output, sent.output);
  link(ours.shuffle_keys, sent.shuffle_keys);
  link(ours.stream_of_bucket, sent.stream_of_bucket);
}

void Pair(auto link, Is<plan::RemoteStream> auto& ours, auto& sent) {
  link(ours.backend, sent.backend);
  link(ours.fragment, sent.fragment);
  link(ours.stream, sent.stream);
  link(ours.exchange, sent.exchange);
  link(ours.is_local, sent.is_local);
  link(ours.driver, sent.driver);
}

void Pair(auto link, Is<plan::Assignment> auto& ours, auto& sent) {
  link(ours.drivers, sent.drivers);
  link(ours.output_streams, sent.output_streams);
  link(ours.splits, sent.splits);
  link(ours.tablets, sent.tablets);
  link(ours.inputs, sent.inputs);
  link(ours.first_driver, sent.first_driver);
  link(ours.scans_by_bucket, sent.scans_by_bucket);
}

void Pair(auto link, Is<plan::Task> auto& ours, auto& sent) {
  link(ours.query_id, sent.query_id);
  link(ours.memory_limit, sent.memory_limit);
  link(ours.fragment, sent.fragment);
  link(ours.assignment, sent.assignment);
  link(ours.is_whole_query, sent.is_whole_query);
  link(ours.frontend, sent.frontend);
}

}  // namespace trawl::rpc
