#pragma once

#include "core/olap/scan.h"
#include "fe/olap/samples.h"

namespace trawl::fe {

struct IndexChoice {
  const olap::IndexDef* index = nullptr;  // null if a scan is cheaper
  bool covers = false;
  double selectivity = 1;
};

// `sample` is called only if some index could serve.
IndexChoice ChooseIndex(const olap::Schema& schema, const olap::Scan& scan,
                        const std::function<const Sample&()>& sample);

}  // namespace trawl::fe
