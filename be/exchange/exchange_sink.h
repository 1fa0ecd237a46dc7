#pragma once

#include <memory>

#include "be/exchange/output_stream.h"
#include "core/plan/fragment.h"

namespace trawl::be {

// The output streams of a task on this backend.
OutputStreams MakeOutputStreams(const plan::Task& task, const std::shared_ptr<QueryState>& query);

// Where one of the task's drivers sends its rows.
std::unique_ptr<Sink> MakeExchangeSink(const plan::Task& task, const OutputStreams& streams, int driver);

}  // namespace trawl::be
