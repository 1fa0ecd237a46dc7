#include "be/service/backend_handler.h"

#include <map>
#include <optional>

#include "be/olap/sample.h"
#include "core/column/wire.h"
#include "core/rpc/olap_pairs.h"
#include "core/rpc/task_codec.h"
#include "thrift/BackendService.h"

namespace trawl::be {
namespace {

using rpc::FromWire;
using rpc::ToWire;
using Ids = std::vector<int64_t>;

template <typename Work>
void Answer(Work work) {
  try {
    work();
  } catch (const std::exception& exception) {
    wire::Failure failure;
    failure.code = static_cast<int>(Error::From(exception).code());
    failure.message = Error::From(exception).what();
    throw wire::Failure(failure);
  }
}

SchemaPtr SchemaOf(const std::string& bytes) {
  return std::make_shared<const olap::Schema>(olap::Schema::Decode(bytes));
}

class BackendHandler final : public wire::BackendServiceIf {
 public:
  BackendHandler(QueryRunner& runner, const OlapServices& olap)
      : runner_(runner), store_(olap.store), peers_(olap.peers) {}

  void StartTask(std::vector<wire::EarlyResult>& result, const wire::Task& task) override {
    Answer([&] { rpc::Encoder()(runner_.Start(rpc::DecodeTask(task)), result); });
  }

  void Feed(const std::string& query_id, int64_t number, int64_t first_line, const std::string& text) override {
    Answer([&] { runner_.FeedOf(query_id)->Push(load::Chunk{number, first_line, text}); });
  }

  void EndFeed(const std::string& query_id) override {
    Answer([&] { runner_.FeedOf(query_id)->Push(std::nullopt); });
  }

  void CloseQuery(std::map<int32_t, std::map<std::string, int64_t>>& profile, const std::string& query_id) override {
    rpc::Encoder()(runner_.Close(query_id), profile);
  }

  void ReadProfile(std::map<int32_t, std::map<std::string, int64_t>>& profile, const std::string& query_id) override {
    rpc::Encoder()(runner_.ProfileOf(query_id), profile);
  }

  void ListReplicas(std::vector<wire::ReplicaStatus>& replicas, int64_t cluster) override {
    Answer([&] {
      store_.CheckCluster(cluster);
      for (const TabletPtr& tablet : store_.All()) replicas.push_back(ToWire<wire::ReplicaStatus>(tablet->Status()));
    });
  }

  void CreateReplicas(int64_t cluster, const Ids& tablets, const std::string& schema) override {
    Answer([&] {
      store_.CheckCluster(cluster);
      store_.Create(tablets, SchemaOf(schema));
    });
  }

  void RaiseFence(int64_t cluster, int64_t id) override {
    Answer([&] {
      store_.CheckCluster(cluster);
      store_.RaiseFence(id);
    });
  }

  void DropReplicas(int64_t cluster, const Ids& tablets, int64_t decided_at) override {
    Answer([&] {
      store_.CheckCluster(cluster);
      store_.Drop(tablets, decided_at);
    });
  }

  void SetSchema(const Ids& tablets, const std::string& schema, bool waits_for_indexes) override {
    Answer([&] { store_.SetSchema(tablets, SchemaOf(schema), waits_for_indexes); });
  }

  void CommitWrite(wire::CommitResult& result, const wire::Commit& commit) override {
    Answer([&] { result = ToWire<wire::CommitResult>(store_.Commit(FromWire<olap::Commit>(commit))); });
  }

  void DiscardWrite(const std::string& query_id) override { store_.staging().Take(query_id); }

  void Settle(const std::vector<wire::Verdict>& verdicts) override {
    Answer([&] { store_.Settle(FromWire<std::vector<olap::Verdict>>(verdicts)); });
  }

  void CopyReplica(wire::CopyResult& result, int64_t cluster, const wire::TabletVersion& wanted,
                   const wire::Address& source) override {
    Answer([&] {
      store_.CheckCluster(cluster);
      result = ToWire<wire::CopyResult>(
          peers_.Copy(FromWire<Address>(source), FromWire<olap::TabletVersion>(wanted), store_));
    });
  }

  void DescribeCache(std::string& batch) override { batch = EncodeBatch(runner_.es().caches.Describe()); }

  void Sample(std::string& batch, const Ids& tablets, const std::vector<wire::StoredField>& fields,
              int32_t rows) override {
    Answer(
        [&] { batch = EncodeBatch(SampleRows(store_, tablets, {FromWire<std::vector<olap::Field>>(fields)}, rows)); });
  }

 private:
  QueryRunner& runner_;
  TabletStore& store_;
  ReplicaClient& peers_;
};

}  // namespace

std::shared_ptr<wire::BackendServiceIf> MakeBackendHandler(QueryRunner& runner, const OlapServices& olap) {
  return std::make_shared<BackendHandler>(runner, olap);
}

}  // namespace trawl::be
