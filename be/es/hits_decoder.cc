#include "be/es/hits_decoder.h"

#include <nlohmann/json.hpp>

#include <deque>
#include <utility>

#include "be/es/row_writer.h"
#include "be/es/source_walker.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::be {

static_assert(es::HttpReply::kPadding >= simdjson::SIMDJSON_PADDING);

class HitsDecoder::Parser {
 public:
  Parser(const es::IndexRead& read, es::ReadPath path, const es::Client& client)
      : read_(read), client_(client), rows_(read) {
    for (size_t i = 0; i < rows_.fields().size(); ++i) {
      FieldWriter& writer = rows_.fields()[i];
      const size_t column = read.fetched_columns()[i];
      const es::Origin origin = read.OriginOf(column, path);
      if (origin == es::Origin::kHit) {
        (writer.field().kind == es::FieldKind::kId ? id_writers_ : score_writers_).push_back(&writer);
      } else if (origin == es::Origin::kSource) {
        source_.Write(writer.field().source_path, writer);
      } else {
        const bool follows_source = path == es::ReadPath::kSource && writer.field().is_in_source();
        Fetched& fetched = fetched_.emplace_back(Fetched{read.FetchName(column, path), &writer, follows_source});
        if (follows_source) source_.Watch(writer.field().source_path, &fetched.is_awaited);
      }
    }
  }

  HitsPage Decode(const es::HttpReply& reply) {
    client_.Check(reply);
    HitsPage page;
    es::Json envelope = es::Json::object();
    try {
      // One parser for each worker: its buffers are several times the size of a page.
      thread_local ondemand::parser parser;
      ondemand::document document =
          parser.iterate(reply.body.data(), reply.body.size(), reply.body.size() + es::HttpReply::kPadding);
      for (ondemand::field member : document.get_object()) {
        const std::string key(KeyOf(member, scratch_));
        if (key == "hits") {
          ReadHits(member.value(), envelope["hits"]);
        } else if (key != "_scroll_id") {
          envelope[key] = es::Json::parse(CompactText(member.value()));
        }
      }
    } catch (const simdjson::simdjson_error& error) {
      Fail(ErrorCode::kSourceFailed, "{} sent a reply that is not strict JSON{}: {}", reply.base, Whereabouts(),
           error.what());
    }
    client_.CheckWhole(reply, envelope.value("timed_out", false), envelope["_shards"]);
    const es::Json& total = envelope["hits"]["total"];
    if (total.is_number() || (total.is_object() && total.value("relation", "eq") == "eq"))
      page.total = es::TotalHits(envelope);
    page.terminated_early = envelope.value("terminated_early", false);
    page.suspects = envelope.value("/aggregations/suspects/doc_count"_json_pointer, int64_t{0});
    page.pit_id = envelope.value("pit_id", "");
    page.documents = rows_.TakeDocuments();
    return page;
  }

 private:
  // A column that comes under `fields`. For a date that the server parses, _source still says whether there is a
  // value at all, since `null_value` and `copy_to` add values that are not the document's.
  struct Fetched {
    std::string name;
    FieldWriter* writer;
    bool follows_source;
    bool is_awaited = false;
  };

  std::string Whereabouts() const {
    return id_.empty() ? "" : fmt::format(" in document '{}' of index {}", Abbreviate(id_), read_.index().name);
  }

  void ReadHits(ondemand::value& hits, es::Json& summary) {
    for (ondemand::field member : hits.get_object()) {
      const std::string_view key = KeyOf(member, scratch_);
      if (key == "total") summary["total"] = es::Json::parse(CompactText(member.value()));
      if (key != "hits") continue;
      try {
        for (ondemand::object hit : member.value().get_array()) ReadHit(hit);
      } catch (const Error& error) {
        if (error.column().empty()) throw;
        throw Error(error.code(), error.what() + Whereabouts(), read_.index().name + "/" + error.column());
      }
      id_ = {};
    }
  }

  void ReadHit(ondemand::object& hit) {
    for (ondemand::field member : hit) {
      if (HasKey(member, "_source")) {
        source_.Walk(member.value());
      } else if (HasKey(member, "_id")) {
        id_ = TokenOf(member.value(), id_scratch_).text;
        for (FieldWriter* writer : id_writers_) writer->AddText(id_);
      } else if (HasKey(member, "fields")) {
        ReadFields(member.value());
      } else if (!score_writers_.empty() && HasKey(member, "_score") && !member.value().is_null()) {
        for (FieldWriter* writer : score_writers_) writer->AddText(TokenOf(member.value(), scratch_).text);
      } else if (HasKey(member, "matched_queries")) {
        ReadFlags(member.value());
      }
    }
    for (const Fetched& fetched : fetched_) {
      if (fetched.is_awaited && !fetched.writer->field().ignores_malformed) {
        fetched.writer->FailToFit("a date in a format that the server did not parse");
      }
    }
    for (Fetched& fetched : fetched_) fetched.is_awaited = false;
    rows_.EndDocument();
  }

  void ReadFields(ondemand::value& fields) {
    for (ondemand::field member : fields.get_object()) {
      const std::string_view name = KeyOf(member, scratch_);
      takers_.clear();
      for (Fetched& fetched : fetched_) {
        if (fetched.name == name && (!fetched.follows_source || std::exchange(fetched.is_awaited, false))) {
          takers_.push_back(fetched.writer);
        }
      }
      if (takers_.empty()) continue;
      for (ondemand::value value : member.value().get_array()) {
        if (value.is_scalar()) {
          for (FieldWriter* writer : takers_) writer->AddServerToken(TokenOf(value, scratch_).text);
        } else {
          const std::string json = CompactText(value);
          for (FieldWriter* writer : takers_) writer->AddJson(json);
        }
      }
    }
  }

  void ReadFlags(ondemand::value& names) {
    for (ondemand::value name : names.get_array()) {
      const std::string_view text = TokenOf(name, scratch_).text;
      if (!text.starts_with(es::kFlagPrefix)) continue;  // the user's own names come too
      if (const auto flag = ParseInteger<size_t>(text.substr(es::kFlagPrefix.size()))) rows_.SetFlag(*flag);
    }
  }

  const es::IndexRead& read_;
  const es::Client& client_;
  RowWriter rows_;
  SourceWalker source_;
  std::deque<Fetched> fetched_;
  std::vector<FieldWriter*> id_writers_;
  std::vector<FieldWriter*> score_writers_;
  std::vector<FieldWriter*> takers_;
  std::string_view id_;  // of the hit being read
  std::string id_scratch_;
  std::string scratch_;
};

HitsDecoder::HitsDecoder(const es::IndexRead& read, es::ReadPath path, const es::Client& client)
    : parser_(std::make_unique<Parser>(read, path, client)) {}

HitsDecoder::~HitsDecoder() = default;

HitsPage HitsDecoder::Decode(const es::HttpReply& reply) { return parser_->Decode(reply); }

}  // namespace trawl::be
