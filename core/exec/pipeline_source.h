#pragma once

#include "core/exec/driver.h"

namespace trawl {

// The output of a pipeline, which runs on the thread of whoever asks for it.
std::unique_ptr<Source> MakePipelineSource(std::shared_ptr<QueryState> query, Pipeline pipeline);

}  // namespace trawl
