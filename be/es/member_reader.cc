#include "be/es/member_reader.h"

#include <deque>

#include "be/es/source_walker.h"
#include "core/base/error.h"

namespace trawl::be {
namespace {

// An object is read as a document's _source is, so that its values are coerced alike.
class MemberReader final : public Operator {
 public:
  explicit MemberReader(const es::MemberRead& read) : column_(read.column), index_(read.members.index) {
    const es::Members& members = read.members;
    for (size_t i = 0; i < members.fields.size(); ++i) {
      FieldWriter& writer =
          writers_.emplace_back(members.columns[i], members.fields[i], TimeZone::Named(members.time_zone));
      walker_.Write(members.fields[i].source_path, writer);
    }
  }

  void Add(Batch batch) override {
    const ColumnView<StringRef> objects = batch.columns[column_].view<StringRef>();
    std::string array = "[";
    for (size_t row = 0; row < batch.rows; ++row)
      array.append(objects.is_null(row) ? "null" : objects[row].view()).append(",");
    array.back() = ']';
    try {
      const simdjson::padded_string padded(array);
      ondemand::document document = parser_.iterate(padded);
      for (ondemand::value object : document.get_array()) {
        walker_.Walk(object);
        for (FieldWriter& writer : writers_) writer.EndDocument();
      }
    } catch (const Error& error) {
      throw Error(error.code(), error.what(), fmt::format("{}/{}", index_, error.column()));
    }
    for (FieldWriter& writer : writers_) batch.columns.push_back(writer.Finish());
    output_ = std::move(batch);
  }

  std::optional<Batch> Next() override { return std::exchange(output_, std::nullopt); }

 private:
  const size_t column_;
  const std::string index_;
  std::deque<FieldWriter> writers_;
  SourceWalker walker_;
  ondemand::parser parser_;
  std::optional<Batch> output_;
};

}  // namespace

std::unique_ptr<Operator> MakeMemberReader(const es::MemberRead& read) { return std::make_unique<MemberReader>(read); }

}  // namespace trawl::be
