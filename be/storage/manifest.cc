#include "be/storage/manifest.h"

#include "core/base/error.h"
#include "proto/olap.pb.h"

namespace trawl::be {
namespace {

void Write(const BlobPtr& blob, stored::Manifest::Blob& record) {
  record.set_id(blob->id());
  record.set_size(blob->size());
}

void Write(const Version& version, stored::Manifest::Version& record) {
  record.set_number(version.number);
  for (const RowsetPtr& rowset : version.rowsets) {
    stored::Manifest::Rowset& out = *record.add_rowsets();
    Write(rowset->segment->blob(), *out.mutable_segment());
    out.set_rows(rowset->rows);
    out.set_plain_bytes(rowset->plain_bytes);
    if (rowset->deleted.blob()) Write(rowset->deleted.blob(), *out.mutable_deleted());
    for (const auto& [id, index] : rowset->indexes) Write(index->blob(), (*out.mutable_indexes())[id]);
  }
}

VersionPtr Read(const stored::Manifest::Version& record, const Manifest::BlobFinder& find_blob) {
  const auto blob = [&](const stored::Manifest::Blob& named) { return find_blob(named.id(), named.size()); };
  Version version{record.number()};
  for (const stored::Manifest::Rowset& in : record.rowsets()) {
    Rowset rowset{std::make_shared<const Segment>(blob(in.segment())), in.rows(), in.plain_bytes()};
    if (in.has_deleted()) rowset.deleted = Deletions(blob(in.deleted()));
    for (const auto& [id, index] : in.indexes()) rowset.indexes[id] = std::make_shared<const Segment>(blob(index));
    version.rowsets.push_back(std::make_shared<const Rowset>(std::move(rowset)));
  }
  return std::make_shared<const Version>(std::move(version));
}

}  // namespace

std::string Manifest::Encode() const {
  stored::Manifest record;
  record.set_schema(schema->Encode());
  Write(*newest, *record.mutable_newest());
  if (fallback) Write(*fallback, *record.mutable_fallback());
  return record.SerializeAsString();
}

Manifest Manifest::Decode(const std::string& bytes, const BlobFinder& find_blob) {
  stored::Manifest record;
  if (!record.ParseFromString(bytes)) Fail(ErrorCode::kOther, "Malformed tablet manifest");
  return {std::make_shared<const olap::Schema>(olap::Schema::Decode(record.schema())), Read(record.newest(), find_blob),
          record.has_fallback() ? Read(record.fallback(), find_blob) : nullptr};
}

std::vector<BlobPtr> Manifest::Blobs() const {
  std::vector<BlobPtr> blobs;
  for (const VersionPtr& version : {newest, fallback}) {
    if (!version) continue;
    for (const RowsetPtr& rowset : version->rowsets) {
      blobs.push_back(rowset->segment->blob());
      if (rowset->deleted.blob()) blobs.push_back(rowset->deleted.blob());
      for (const auto& [id, index] : rowset->indexes) blobs.push_back(index->blob());
    }
  }
  return blobs;
}

}  // namespace trawl::be
